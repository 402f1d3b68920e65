import { globSync } from "node:fs";
import react from "@vitejs/plugin-react";

export default {
  plugins: [react()],
  logLevel: "error",
  build: { reportCompressedSize: false, rolldownOptions: { input: globSync(`${import.meta.dirname}/*.html`) } },
};
