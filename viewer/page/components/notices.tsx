import { CircleAlert, CircleCheck, X } from 'lucide-preact';
import { dismiss, notices } from '../state/notices.ts';
import { Button } from './controls.tsx';

export const Notices = () => (
  <div class="notices" role="log">
    {notices.value.map((notice) => (
      <div key={notice.text} class={`card notice ${notice.tone}`}>
        {notice.tone === 'good' ? <CircleCheck /> : <CircleAlert />}
        <p>{notice.text}</p>
        <Button bare label="Dismiss" icon={X} onClick={() => dismiss(notice)} />
      </div>
    ))}
  </div>
);
