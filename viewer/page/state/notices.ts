import { signal } from '@preact/signals';
import { messageOf } from '../../../common/errors.ts';

const SHOWN_MS = 8000;
const SHOWN_MAX = 4;

export interface Notice {
  tone: 'good' | 'bad';
  text: string;
}

export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.peek().filter((other) => other !== notice);
}

/** A notice that is already showing is not repeated. One that `stays` must be dismissed by hand. */
export function notify(tone: Notice['tone'], text: string, { stays = false } = {}): void {
  if (notices.peek().some((notice) => notice.text === text)) return;
  const notice = { tone, text };
  notices.value = [...notices.peek(), notice].slice(-SHOWN_MAX);
  if (!stays) setTimeout(() => dismiss(notice), SHOWN_MS);
}

export const notifyError = (error: unknown): void => notify('bad', messageOf(error));
