const inheritedKb = process.resourceUsage().maxRSS;
let sampledBytes = 0;

/** The system's figure starts at the peak of the process that started this one, so it counts only once it has risen. */
export function peakRssMb(): number {
  const { maxRSS } = process.resourceUsage();
  if (maxRSS > inheritedKb) return maxRSS / 1024;
  sampledBytes = Math.max(sampledBytes, process.memoryUsage.rss());
  return sampledBytes / 2 ** 20;
}
