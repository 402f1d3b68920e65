import { stars } from "./ratings.js";

export default function Reviews() {
  return <p>{stars(4)}</p>;
}
