import Action from "./Action.jsx";

export default function Coupon() {
  return <Action label="Apply coupon" url="/api/coupons" body={{ code: "SPRING" }} />;
}
