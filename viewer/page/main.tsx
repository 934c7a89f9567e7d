import { render } from 'preact';
import { App } from './components/app.tsx';
import { connect } from './state/link.ts';

render(<App />, document.body);
connect();
