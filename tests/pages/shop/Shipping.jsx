import Action from "./Action.jsx";

export default function Shipping() {
  return <Action label="Get rates" url={`${API_ORIGIN}/api/rates`} body={{ country: "NO" }} />;
}
