import { Section } from './section.tsx';

const CONTROLS = [
  ['Turn', 'Drag', 'Arrows'],
  ['Pan', 'Right-drag', 'Shift + arrows'],
  ['Zoom', 'Wheel, pinch', '+ −'],
  ['Pick', 'Click', 'Enter'],
  ['Centre', 'Double-click', 'C'],
  ['Reset', '', 'R'],
  ['Undo', '', 'Ctrl + Z'],
  ['Redo', '', 'Ctrl + Y'],
];

export const HelpSection = () => (
  <Section title="Controls">
    <table class="help">
      {CONTROLS.map(([action, pointer, keys]) => (
        <tr>
          <th>{action}</th>
          <td>{pointer}</td>
          <td>
            <kbd>{keys}</kbd>
          </td>
        </tr>
      ))}
    </table>
  </Section>
);
