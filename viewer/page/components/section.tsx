import { Lock } from 'lucide-preact';
import { createContext, type ComponentChildren } from 'preact';
import { peerName, type LockKey } from '../../locks.ts';
import { peerColor } from '../format.ts';
import { connection } from '../state/connection.ts';
import { otherLockOwner } from '../state/scene.ts';

/** The lock of the section that a control is in. */
export const SectionLock = createContext<LockKey | undefined>(undefined);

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
    <SectionLock.Provider value={lock}>{children}</SectionLock.Provider>
  </fieldset>
);
