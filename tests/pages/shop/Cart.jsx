import { useState } from "react";

/** @param {{items: {price: number}[]}} props */
function Total({ items }) {
  const total = items.reduce((sum, item) => sum + item.price, 0);
  return <p>Total: {total}</p>;
}

export default function Cart() {
  const [cart, setCart] = useState({ items: [] });
  return (
    <>
      <button onClick={() => setCart({ lines: [{ price: 20 }] })}>Add kettle</button>
      <Total items={cart.items} />
    </>
  );
}
