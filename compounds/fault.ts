import { InputError } from '../common/errors.ts';
import type { Place } from './config/model.ts';

/** A reason why a config cannot give its picture. Whoever catches it knows the file's name. */
export class Fault extends InputError {
  readonly place?: Place;

  constructor(message: string, place?: Place) {
    super(message);
    this.place = place;
  }
}
