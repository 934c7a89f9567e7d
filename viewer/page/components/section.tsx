import { Lock } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { peerName, type LockKey } from '../../locks.ts';
import { peerColor } from '../format.ts';
import { connection } from '../state/connection.ts';
import { otherLockOwner } from '../state/scene.ts';

export function OwnerBadge({ subject }: { subject: LockKey }) {
  const rival = otherLockOwner(subject);
  if (!rival) return null;
  return (
    <span class="owner" style={{ color: peerColor(rival) }} title={`${peerName(rival)} is editing this`}>
      <Lock />
      {peerName(rival)}
    </span>
  );
}

interface SectionProps {
  title: string;
  /** What its controls edit. They are disabled while someone else owns it. */
  subject?: LockKey;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export const Section = ({ title, subject, actions, children }: SectionProps) => (
  <fieldset
    class="section"
    aria-label={title}
    disabled={connection.value !== 'open' || (subject && otherLockOwner(subject) !== undefined)}
  >
    <div class="heading">
      <h2>{title}</h2>
      {subject && <OwnerBadge subject={subject} />}
      {actions}
    </div>
    {children}
  </fieldset>
);
