import { workerColor } from '../../../common/palette.ts';
import type { Phase } from '../../../common/plan.ts';
import { toHexColor, millisecondsText } from '../format.ts';
import { shownFrame } from '../state/frames.ts';

const PHASES: Phase[] = ['draw', 'readback', 'send', 'wait', 'assemble'];

/** What each channel did during the frame that shows. */
export function Timeline() {
  const lanes = shownFrame.value?.lanes ?? [];
  const totalMs = lanes.flatMap(({ spans }) => spans).reduce((latest, { endMs }) => Math.max(latest, endMs), 0);
  const toPercent = (ms: number): string => `${(100 * ms) / totalMs}%`;
  return (
    <div class="timeline">
      <ul aria-label="Channels">
        {lanes.map(({ channel, worker, spans }) => (
          <li>
            <span class="channel" title={channel}>
              <i style={{ background: toHexColor(workerColor(worker)) }} />
              <span>{channel}</span>
            </span>
            <div class="lane">
              {spans.map(({ phase, startMs, endMs }) => (
                <div
                  class={phase}
                  style={{ left: toPercent(startMs), width: toPercent(endMs - startMs) }}
                  title={`${phase}: ${millisecondsText(endMs - startMs)}`}
                />
              ))}
            </div>
          </li>
        ))}
      </ul>
      <p class="hint legend">
        {PHASES.map((phase) => (
          <span>
            <i class={phase} />
            {phase}
          </span>
        ))}
        <span class="total">{millisecondsText(totalMs)}</span>
      </p>
    </div>
  );
}
