import { readFileSync } from 'node:fs';

const inheritedKb = process.resourceUsage().maxRSS;

/**
 * The most memory that this process has had resident. On Linux `maxRSS` starts at the size of the parent process. Until
 * it rises above that, the kernel's own high-water mark is read, which is slower.
 */
export function peakRssMb(): number {
  const { maxRSS } = process.resourceUsage();
  if (maxRSS > inheritedKb || process.platform !== 'linux') return maxRSS / 1024;
  return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'latin1'))?.[1]) / 1024;
}
