const inheritedKb = process.resourceUsage().maxRSS;
let sampledBytes = 0;

/** maxRSS starts at the parent process's peak. Until it rises above that, samples of the current size are used. */
export function peakRssMb(): number {
  const { maxRSS } = process.resourceUsage();
  if (maxRSS > inheritedKb) return maxRSS / 1024;
  sampledBytes = Math.max(sampledBytes, process.memoryUsage.rss());
  return sampledBytes / 2 ** 20;
}
