// A tree of rows that can be searched, folded, hidden and selected. It shows the scene's nodes, and a file's parts.
import { ChevronDown, ChevronRight, Eye, EyeOff } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { clamp } from '../../../common/math.ts';
import { Button } from './controls.tsx';

/** Long lists show this many rows at a time. */
const ROWS_AT_ONCE = 100;
const UNFOLDED_CHILDREN_MAX = 12;
const SEARCHABLE_ROWS_MIN = 8;

export interface TreeItem<Item> {
  key: string;
  name: string;
  children: Item[];
}

export interface RowLook {
  visible: boolean;
  icon: ComponentChildren;
  badges?: ComponentChildren;
  locked?: boolean;
}

interface TreeProps<Item> {
  /** What the rows are, in the plural. */
  what: string;
  roots: Item[];
  selected: string[];
  describe: (item: Item) => RowLook;
  onSelect: (keys: string[]) => void;
  onShow: (item: Item, visible: boolean) => void;
}

export const flattenTree = <Item extends TreeItem<Item>>(items: Item[]): Item[] =>
  items.flatMap((item) => [item, ...flattenTree(item.children)]);

/** Ctrl adds or removes a row, and Shift takes all rows from the last one selected. */
function extendSelection(selected: string[], key: string, event: MouseEvent): string[] {
  if (event.ctrlKey || event.metaKey)
    return selected.includes(key) ? selected.filter((other) => other !== key) : [...selected, key];
  const rows = (event.currentTarget as HTMLElement).closest('.tree')?.querySelectorAll<HTMLElement>('.row') ?? [];
  const keys = [...rows].map(({ dataset }) => dataset.key ?? '');
  const [from, to] = [keys.indexOf(selected[selected.length - 1]), keys.indexOf(key)];
  return event.shiftKey && from >= 0 ? keys.slice(Math.min(from, to), Math.max(from, to) + 1) : [key];
}

interface RowContext<Item> extends TreeProps<Item> {
  /** The keys of the row that was selected last, and of those above it. */
  revealed: string[];
  isSmall: boolean;
}

function Row<Item extends TreeItem<Item>>({ item, tree }: { item: Item; tree: RowContext<Item> }) {
  const { key, name, children } = item;
  const [open, setOpen] = useState(tree.isSmall && children.length <= UNFOLDED_CHILDREN_MAX);
  const ref = useRef<HTMLDivElement>(null);
  const [last, depth] = [tree.revealed.at(-1), tree.revealed.indexOf(key)];
  useEffect(() => {
    const [row, list] = [ref.current, ref.current?.closest('.tree')];
    if (depth < 0 || !row || !list) return;
    if (key !== last) setOpen(true);
    // Only the tree scrolls. On a narrow screen, scrollIntoView would take the picture out of sight.
    else list.scrollTop = clamp(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight, row.offsetTop);
  }, [last]);

  const { visible, icon, badges, locked } = tree.describe(item);
  return (
    <li>
      <div ref={ref} class={visible ? 'row' : 'row hidden'} data-key={key} aria-current={tree.selected.includes(key)}>
        <span class="fold">
          {children.length > 0 && (
            <Button
              bare
              label={`${open ? 'Fold' : 'Unfold'} ${name}`}
              icon={open ? ChevronDown : ChevronRight}
              onClick={() => setOpen(!open)}
            />
          )}
        </span>
        <button
          class="name"
          title={name}
          onClick={(event) => tree.onSelect(extendSelection(tree.selected, key, event))}
        >
          {icon}
          <span>{name}</span>
        </button>
        {badges}
        <Button
          bare
          label={`${visible ? 'Hide' : 'Show'} ${name}`}
          icon={visible ? Eye : EyeOff}
          disabled={locked}
          onClick={() => tree.onShow(item, !visible)}
        />
      </div>
      {open && children.length > 0 && <Rows items={children} tree={tree} />}
    </li>
  );
}

function Rows<Item extends TreeItem<Item>>({ items, tree }: { items: Item[]; tree: RowContext<Item> }) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const shown = items.filter(({ key }, index) => index < count || tree.revealed.includes(key));
  return (
    <ul>
      {shown.map((item) => (
        <Row key={item.key} item={item} tree={tree} />
      ))}
      {shown.length < items.length && (
        <li>
          <Button label={`${items.length - shown.length} more`} onClick={() => setCount(count + ROWS_AT_ONCE)} />
        </li>
      )}
    </ul>
  );
}

function findPath<Item extends TreeItem<Item>>(items: Item[], wanted?: string): string[] {
  for (const { key, children } of items) {
    const below = findPath(children, wanted);
    if (key === wanted || below.length > 0) return [key, ...below];
  }
  return [];
}

export function Tree<Item extends TreeItem<Item>>(props: TreeProps<Item>) {
  const { what, roots, selected, onSelect } = props;
  const [search, setSearch] = useState('');
  const all = useMemo(() => flattenTree(roots), [roots]);
  const wanted = search.trim().toLowerCase();
  const found = wanted ? all.filter(({ name }) => name.toLowerCase().includes(wanted)) : undefined;
  const tree = { ...props, revealed: findPath(roots, selected.at(-1)), isSmall: all.length <= ROWS_AT_ONCE };
  return (
    <>
      {(all.length >= SEARCHABLE_ROWS_MIN || search) && (
        <div class="search">
          <input
            type="search"
            aria-label={`Search the ${what}`}
            placeholder={`Search ${all.length} ${what}`}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
          {found && (
            <Button
              label={`Select ${found.length}`}
              disabled={found.length === 0}
              onClick={() => onSelect(found.map(({ key }) => key))}
            />
          )}
        </div>
      )}
      <div class="tree">
        <Rows key={wanted} items={found?.map((item) => ({ ...item, children: [] })) ?? roots} tree={tree} />
      </div>
    </>
  );
}
