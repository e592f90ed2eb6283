import { serveWorker } from '../util/threads.ts';
import { computeFileDigests } from './output-directory.ts';

serveWorker(computeFileDigests);
