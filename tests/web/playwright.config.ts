import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../../results",
  reporter: "list",
  workers: 1,
  forbidOnly: true,
  // CI compiles other builds at the same time.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1280, height: 720 },
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"],
    },
  },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "bench", testMatch: "bench.ts", timeout: 900_000 },
    { name: "screenshot", testMatch: "screenshot.ts" },
  ],
});
