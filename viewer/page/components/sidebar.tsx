import { useState } from 'preact/hooks';
import { selection } from '../state/scene.ts';
import { AnnotationsSection } from './annotations-section.tsx';
import { CameraSection } from './camera-section.tsx';
import { SceneClipSection } from './clip-section.tsx';
import { Button } from './controls.tsx';
import { BackgroundSection, HazeSection, LegendSection, LightingSection } from './effects.tsx';
import { HelpSection } from './help-section.tsx';
import { Inspector, SelectionSection } from './inspector.tsx';
import { KeyframesSection } from './keyframes.tsx';
import { PictureSection } from './picture-section.tsx';
import { SceneTree } from './scene-tree.tsx';
import { WallSection } from './wall-section.tsx';

const PAGES = {
  Scene: () => (
    <>
      <SceneTree />
      {selection.value.length === 1 && <Inspector key={selection.value[0].id} node={selection.value[0]} />}
      {selection.value.length > 1 && <SelectionSection nodes={selection.value} />}
    </>
  ),
  Effects: () => (
    <>
      <SceneClipSection />
      <LightingSection />
      <HazeSection />
      <LegendSection />
      <AnnotationsSection />
      <BackgroundSection />
    </>
  ),
  View: () => (
    <>
      <CameraSection />
      <WallSection />
      <KeyframesSection />
      <PictureSection />
      <HelpSection />
    </>
  ),
};

type PageName = keyof typeof PAGES;

export function Sidebar() {
  const [open, setOpen] = useState<PageName>('Scene');
  const Page = PAGES[open];
  return (
    <aside>
      <nav>
        {(Object.keys(PAGES) as PageName[]).map((name) => (
          <Button label={name} pressed={name === open} onClick={() => setOpen(name)} />
        ))}
      </nav>
      <div key={open} class="page">
        <Page />
      </div>
    </aside>
  );
}
