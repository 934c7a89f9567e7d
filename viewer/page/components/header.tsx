import { Activity, ImageDown, Layers, LoaderCircle, Redo2, Save, Undo2 } from 'lucide-preact';
import { peerName } from '../../locks.ts';
import { peerColor } from '../format.ts';
import { connection } from '../state/connection.ts';
import { savePicture, saveScene, savingPicture } from '../state/saving.ts';
import { history, serverInfo, presence, stepHistory } from '../state/scene.ts';
import { clusterShown } from '../state/view.ts';
import { Button } from './controls.tsx';

const Peers = () => (
  <ul class="peers" aria-label="People">
    {presence.value.peers.map((peer) => (
      <li
        class={peer === presence.value.self ? 'self' : undefined}
        style={{ background: peerColor(peer) }}
        title={peerName(peer) + (peer === presence.value.self ? ' (you)' : '')}
      >
        {peer}
      </li>
    ))}
  </ul>
);

export function Header() {
  const offline = connection.value !== 'open';
  return (
    <header>
      <span class="brand">
        <Layers />
        <span>sortlast</span>
      </span>
      <h1>{serverInfo.value.title}</h1>
      {presence.value.peers.length > 1 && <Peers />}
      <Button
        bare
        label="Undo"
        icon={Undo2}
        disabled={offline || !history.value.canUndo}
        onClick={() => stepHistory('undo')}
      />
      <Button
        bare
        label="Redo"
        icon={Redo2}
        disabled={offline || !history.value.canRedo}
        onClick={() => stepHistory('redo')}
      />
      <Button
        label="Cluster"
        icon={Activity}
        pressed={clusterShown.value}
        onClick={() => (clusterShown.value = !clusterShown.value)}
      />
      <Button label="Save scene" icon={Save} disabled={offline} onClick={saveScene} />
      <Button
        label="Save picture"
        icon={savingPicture.value ? LoaderCircle : ImageDown}
        disabled={offline || savingPicture.value}
        onClick={savePicture}
      />
    </header>
  );
}
