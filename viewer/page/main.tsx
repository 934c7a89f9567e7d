import { render } from 'preact';
import { App } from './components/app.tsx';
import { onHistoryKey } from './gestures.ts';
import { connect } from './state/connection.ts';

render(<App />, document.body);
addEventListener('keydown', onHistoryKey);
connect();
