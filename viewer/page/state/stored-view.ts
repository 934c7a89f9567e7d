// A tab keeps its view through a reload, under the address of this run of the server.
import type { Vec3 } from '../../../common/geometry.ts';
import type { Camera } from '../../../common/view.ts';

interface StoredView {
  camera?: Camera;
  setback?: number;
  sceneUp?: Vec3;
  time?: number;
}

/** A browser may deny storage, as it does to a frame in another site's notebook. The page then works without. */
function findStorage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export const loadView = (): StoredView => JSON.parse(findStorage()?.getItem(location.search) ?? '{}');
export const storeView = (view: StoredView): void => findStorage()?.setItem(location.search, JSON.stringify(view));
