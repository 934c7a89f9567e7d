import { Lock } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { peerName, type LockKey } from '../../locks.ts';
import { peerColor } from '../format.ts';
import { connection } from '../state/connection.ts';
import { otherLockOwner } from '../state/scene.ts';

export function OwnerBadge({ lock }: { lock: LockKey }) {
  const holder = otherLockOwner(lock);
  if (!holder) return null;
  return (
    <span class="owner" style={{ color: peerColor(holder) }} title={`${peerName(holder)} is editing this`}>
      <Lock />
      {peerName(holder)}
    </span>
  );
}

interface SectionProps {
  title: string;
  /** The lock that its controls need. They are disabled while someone else holds it. */
  lock?: LockKey;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export const Section = ({ title, lock, actions, children }: SectionProps) => (
  <fieldset
    class="section"
    aria-label={title}
    disabled={connection.value !== 'open' || (lock && otherLockOwner(lock) !== undefined)}
  >
    <div class="heading">
      <h2>{title}</h2>
      {lock && <OwnerBadge lock={lock} />}
      {actions}
    </div>
    {children}
  </fieldset>
);
