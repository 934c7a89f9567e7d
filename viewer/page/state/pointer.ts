import { signal } from '@preact/signals';

/** Whether a button or a finger is down anywhere on the page. */
export const pointerDown = signal(false);

// A press on a <select> does not count, since its open list swallows the `pointerup`.
addEventListener('pointerdown', ({ target }) => (pointerDown.value = !(target instanceof HTMLSelectElement)), true);
for (const ending of ['pointerup', 'pointercancel', 'contextmenu'] as const) {
  addEventListener(ending, () => (pointerDown.value = false), true);
}
// A control that is disabled during a press swallows it too, so the buttons are checked at each move.
addEventListener('pointermove', ({ buttons }) => (pointerDown.value &&= buttons !== 0), true);
addEventListener('blur', () => (pointerDown.value = false));
