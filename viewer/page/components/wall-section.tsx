import { peerName } from '../../locks.ts';
import { cluster, steeringPeer } from '../state/cluster.ts';
import { send } from '../state/connection.ts';
import { presence } from '../state/scene.ts';
import { Toggle } from './controls.tsx';
import { Section } from './section.tsx';

export function WallSection() {
  const [wall, peer] = [cluster.value?.wall, steeringPeer.value];
  if (!wall) return null;
  const steers = peer === presence.value.self;
  return (
    <Section title="Wall">
      <Toggle label="Steer the wall" value={steers} onChange={(on) => send({ type: 'steer', steers: on })} />
      {peer && !steers && <p class="hint">{peerName(peer)} is steering it.</p>}
      <p class="hint displays">
        Displays:
        {wall.displays.map((name) => (
          <a href={`${location.search}&display=${encodeURIComponent(name)}`} target="_blank">
            {name}
          </a>
        ))}
      </p>
    </Section>
  );
}
