import { existsSync, readFileSync, writeSync } from "node:fs";

/* Loaded into the measured process ahead of the bundle. It reports on file descriptor 3. */

/** On Linux, `maxRSS` starts at the size of the parent process. */
function peakKilobytes() {
  const status = "/proc/self/status";
  if (!existsSync(status)) return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))[1]);
}

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  writeSync(3, JSON.stringify({ megabytes: (peakKilobytes() * 1024) / 1e6, cpuSeconds: (user + system) / 1e6 }));
});
