import react from "@vitejs/plugin-react";

export default {
  plugins: [react()],
  cacheDir: `${process.env.HOME}/vite`,
  define: { API_ORIGIN: JSON.stringify(process.env.API_ORIGIN) },
  optimizeDeps: { entries: [], include: ["react-dom/client"] },
  server: { proxy: { "/api": process.env.API_ORIGIN } },
};
