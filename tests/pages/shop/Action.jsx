import { useState } from "react";

/**
 * A button that sends a request, and hides why it failed, as applications do.
 * @param {{label: string, url: string, body: unknown}} props
 */
export default function Action({ label, url, body }) {
  const [message, setMessage] = useState("");
  const send = async () => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(url, request).catch(() => null);
    const answer = await response?.text();
    setMessage(response?.ok ? answer : "Something went wrong");
  };
  return <p><button onClick={send}>{label}</button> {message}</p>;
}
