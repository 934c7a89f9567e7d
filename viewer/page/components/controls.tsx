// The page's basic controls. Each has a label, which screen readers get too.
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import type { Vec3 } from '../../../common/geometry.ts';
import { parseHexColor, toHexColor, rounded } from '../format.ts';
import { notify } from '../state/notices.ts';
import { release, startTyping } from '../state/scene.ts';
import { SectionLock } from './section.tsx';

interface ControlProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

interface ButtonProps {
  label: string;
  onClick: () => unknown;
  icon?: LucideIcon;
  /** Shows only the icon. */
  bare?: boolean;
  pressed?: boolean;
  disabled?: boolean;
}

export const Button = ({ label, onClick, icon: Icon, bare, pressed, disabled }: ButtonProps) => (
  <button
    class={bare ? 'button bare' : 'button'}
    aria-label={label}
    aria-pressed={pressed}
    title={Icon && label}
    disabled={disabled}
    onClick={onClick}
  >
    {Icon && <Icon />}
    {!bare && <span>{label}</span>}
  </button>
);

export const Field = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <div class="field">
    <span>{label}</span>
    <div>{children}</div>
  </div>
);

interface RangeProps extends ControlProps<number> {
  min?: number;
  max?: number;
  step?: number;
}

export const Range = ({ label, value, onChange, min = 0, max = 1, step = (max - min) / 100 }: RangeProps) => (
  <input
    type="range"
    aria-label={label}
    {...{ min, max, step, value }}
    style={{ '--filled': `${(100 * (value - min)) / (max - min)}%` }}
    onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
  />
);

export const Slider = ({ text, ...range }: RangeProps & { text: string | number }) => (
  <Field label={range.label}>
    <Range {...range} />
    <span class="reading">{text}</span>
  </Field>
);

export const Toggle = ({ label, value, onChange }: ControlProps<boolean>) => (
  <label class="toggle">
    <span>{label}</span>
    <input type="checkbox" role="switch" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
  </label>
);

export const ColorInput = ({ label, value, onChange }: Omit<ControlProps<Vec3>, 'value'> & { value: number[] }) => (
  <input
    type="color"
    aria-label={label}
    value={toHexColor(value)}
    onInput={(event) => onChange(parseHexColor(event.currentTarget.value))}
  />
);

/**
 * It calls `onChange` at Enter or when the focus leaves, and Escape drops the text. Until then it holds its section's
 * lock, and a new `value` does not overwrite what is typed.
 */
export function TextInput({ label, value, onChange, numeric }: ControlProps<string> & { numeric?: boolean }) {
  const lock = useContext(SectionLock);
  const [draft, setDraft] = useState<string>();
  const isTyping = useRef(false);
  const finish = (text?: string): void => {
    if (!isTyping.current) return;
    isTyping.current = false;
    setDraft(undefined);
    if (text !== undefined && text !== value) onChange(text);
    release();
  };
  return (
    <input
      type="text"
      class={numeric ? 'numeric' : undefined}
      aria-label={label}
      title={numeric ? label : undefined}
      data-typing={draft === undefined ? undefined : ''}
      spellcheck={false}
      value={draft ?? value}
      onInput={(event) => {
        isTyping.current = true;
        setDraft(event.currentTarget.value);
        if (lock) startTyping(lock);
      }}
      onBlur={(event) => finish(event.currentTarget.value)}
      onKeyDown={({ key, isComposing, currentTarget }) => {
        if (!isComposing && (key === 'Enter' || key === 'Escape'))
          finish(key === 'Enter' ? currentTarget.value : undefined);
      }}
    />
  );
}

/** `extent` is the size of what the number measures, which decides how many decimals show. */
export const NumberInput = ({ label, value, onChange, extent }: ControlProps<number> & { extent?: number }) => (
  <TextInput
    numeric
    label={label}
    value={String(rounded(value, extent))}
    onChange={(text) => {
      if (text.trim() !== '' && Number.isFinite(Number(text))) onChange(Number(text));
      else notify('bad', `“${text}” is not a number. Write one such as -1.5 or 2e-3.`);
    }}
  />
);

interface ValueProps extends ControlProps<number> {
  range: [number, number];
}

/** A slider for a value of the data, which can also be typed. */
export const ValueSlider = ({ range: [min, max], ...control }: ValueProps) => (
  <Field label={control.label}>
    <Range {...control} {...{ min, max }} step={(max - min) / 500} />
    <NumberInput {...control} label={`${control.label} as a number`} extent={max - min} />
  </Field>
);

interface NumbersProps<List> extends ControlProps<List> {
  /** What each number is. */
  names: readonly string[];
  extent?: number;
}

export const NumbersField = <List extends number[]>({ label, names, value, onChange, extent }: NumbersProps<List>) => (
  <Field label={label}>
    {names.map((name, index) => (
      <NumberInput
        label={`${label} ${name}`}
        value={value[index]}
        extent={extent}
        onChange={(number) => onChange(value.with(index, number) as List)}
      />
    ))}
  </Field>
);

type Choice = string | { value: string; label: string };

export const Select = ({ label, value, onChange, choices }: ControlProps<string> & { choices: readonly Choice[] }) => (
  <Field label={label}>
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => {
        const chosen = currentTarget.value;
        // The list goes back to the current value, and shows the new one only when that comes back as `value`.
        currentTarget.value = value;
        onChange(chosen);
      }}
    >
      {choices
        .map((choice) => (typeof choice === 'string' ? { value: choice, label: choice } : choice))
        .map((choice) => (
          <option value={choice.value}>{choice.label}</option>
        ))}
    </select>
  </Field>
);
