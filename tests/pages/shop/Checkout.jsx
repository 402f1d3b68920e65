import Action from "./Action.jsx";

export default function Checkout() {
  return <Action label="Place order" url="/api/orders" body={{ customerEmail: "ada@example.test" }} />;
}
