import { workerColor } from '../../../common/palette.ts';
import type { ClusterChoice, ClusterMessage } from '../../protocol.ts';
import { bytesText, capitalised, toHexColor, millisecondsText } from '../format.ts';
import { cluster, events } from '../state/cluster.ts';
import { framesPerSecond, shownFrame } from '../state/frames.ts';
import { call, connection } from '../state/connection.ts';
import { notifyError } from '../state/notices.ts';
import { tint } from '../state/view.ts';
import { Select, Toggle } from './controls.tsx';
import { Section } from './section.tsx';
import { Timeline } from './timeline.tsx';

const CHOICE_KEYS: (keyof ClusterChoice)[] = ['transparency', 'compositing', 'layout'];

function Figures() {
  const frame = shownFrame.value;
  const figures = {
    'Frame rate': framesPerSecond.value && `${framesPerSecond.value.toFixed(1)} fps`,
    'Frame time': frame && millisecondsText(frame.drawMs),
    'Tiles sent': frame && bytesText(frame.tileBytes),
    Picture: frame && bytesText(frame.pictureBytes),
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div>
          <dt>{name}</dt>
          <dd>{figure ?? '–'}</dd>
        </div>
      ))}
    </dl>
  );
}

const Strategy = ({ choice, choices }: ClusterMessage) => (
  <Section title="Strategy">
    {CHOICE_KEYS.filter((key) => choices[key].length > 1).map((key) => (
      <Select
        label={capitalised(key)}
        value={choice[key] ?? ''}
        choices={[{ value: '', label: 'default' }, ...choices[key]]}
        onChange={(name) => void call('reconfigure', { [key]: name || null }).catch(notifyError)}
      />
    ))}
    <Toggle label="Tint each worker’s share" value={tint.value} onChange={(on) => (tint.value = on)} />
  </Section>
);

const Workers = ({ workers }: ClusterMessage) => (
  <Section title="Workers">
    <ul class="workers">
      {workers.map(({ number, name, state, restarts, host, pid, adapter }) => (
        <li title={`${adapter}, process ${pid} on ${host}`}>
          <i style={{ background: toHexColor(workerColor(number)) }} />
          <span>{name}</span>
          {connection.value === 'open' ? (
            <span class={`state ${state}`}>{state === 'ready' && restarts > 0 ? 'rejoined' : state}</span>
          ) : (
            <span class="state">unknown</span>
          )}
        </li>
      ))}
    </ul>
    {events.value.map(({ at, message }) => (
      <p class="hint event">
        <time>{at.toLocaleTimeString()}</time> {message}
      </p>
    ))}
  </Section>
);

export const ClusterPanel = () => (
  <section class="cluster" aria-label="Cluster">
    <div class="activity">
      <Figures />
      <Timeline />
    </div>
    <div class="settings">
      {cluster.value && <Strategy {...cluster.value} />}
      {cluster.value && <Workers {...cluster.value} />}
    </div>
  </section>
);
