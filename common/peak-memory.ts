import { readFileSync } from 'node:fs';

/**
 * The most memory that this process has had resident. On Linux `maxRSS` starts at the size of the parent process, so
 * the kernel's own high-water mark is read instead.
 */
export function peakRssMb(): number {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'latin1') : '';
  return Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1] ?? process.resourceUsage().maxRSS) / 1024;
}
