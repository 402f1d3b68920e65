// A shop with one planted bug on each page. bench/browser/economy/bugs.py lists them.
import { createRoot } from "react-dom/client";

const { default: Page } = await import(/* @vite-ignore */ `./${location.pathname.slice(1)}.jsx`);
createRoot(document.getElementById("root")).render(<Page />);
