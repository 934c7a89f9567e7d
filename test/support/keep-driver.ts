// Tests move the cache to folders of their own. A driver that was unpacked into the user's cache must still be found.
import { driverFolder } from '../../render/gpu/environment.ts';

process.env.SORTLAST_DRIVER = driverFolder();
