import { signal } from '@preact/signals';

/** Whether a button or a finger is down anywhere on the page. */
export const pointerDown = signal(false);

// The list that a select opens keeps the release to itself.
addEventListener('pointerdown', ({ target }) => (pointerDown.value = !(target instanceof HTMLSelectElement)), true);
for (const ending of ['pointerup', 'pointercancel', 'contextmenu'] as const) {
  addEventListener(ending, () => (pointerDown.value = false), true);
}
// Nor does a control that was disabled under the pointer pass it on.
addEventListener('pointermove', ({ buttons }) => (pointerDown.value &&= buttons !== 0), true);
addEventListener('blur', () => (pointerDown.value = false));
