import { useState } from "react";

export default function Stock() {
  const [count, setCount] = useState("unknown");
  const check = async () => {
    const response = await fetch("/api/stock");
    const stock = await response.json();
    setCount(Number(stock.available));
  };
  return <p><button onClick={check}>Check stock</button> In stock: {String(count)}</p>;
}
