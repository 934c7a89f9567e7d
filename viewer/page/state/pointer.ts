import { signal } from '@preact/signals';

/** Whether a button or a finger is down anywhere on the page. */
export const pointerDown = signal(false);
/** Tells one press from the next. */
export const pressCount = signal(0);

function onPointerDown({ target }: PointerEvent): void {
  // Typed text is committed first, or it would go to whatever this press selects.
  const focused = document.activeElement;
  if (focused !== target && focused instanceof HTMLInputElement && focused.type === 'text') focused.blur();
  pressCount.value++;
  // A press on a <select> does not count, since its open list swallows the `pointerup`.
  pointerDown.value = !(target instanceof HTMLSelectElement);
}

addEventListener('pointerdown', onPointerDown, true);
for (const ending of ['pointerup', 'pointercancel', 'contextmenu'] as const) {
  addEventListener(ending, () => (pointerDown.value = false), true);
}
// A control that is disabled during a press swallows it too, so the buttons are checked at each move.
addEventListener('pointermove', ({ buttons }) => (pointerDown.value &&= buttons !== 0), true);
addEventListener('blur', () => (pointerDown.value = false));
