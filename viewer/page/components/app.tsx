import { clusterShown } from '../state/view.ts';
import { ClusterPanel } from './cluster-panel.tsx';
import { Header } from './header.tsx';
import { Sidebar } from './sidebar.tsx';
import { TimeBar } from './time-bar.tsx';
import { Viewport } from './viewport.tsx';

export const App = () => (
  <div class="app">
    <Header />
    <main>
      <Viewport />
      <TimeBar />
    </main>
    {clusterShown.value && <ClusterPanel />}
    <Sidebar />
  </div>
);
