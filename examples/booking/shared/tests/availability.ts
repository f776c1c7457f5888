// Function tests: under a folder named `tests`, each exported function is a test.
import { equal } from "greenroom";
import { availability } from "../wording";

export function countsFreePlaces() {
  equal(_classOfSix(2, 0), "4 places left");
}

export function theLastPlaceIsSingular() {
  equal(_classOfSix(5, 0), "1 place left");
}

export function aFullClassCountsThoseWaiting() {
  equal(_classOfSix(6, 0), "Full");
  equal(_classOfSix(6, 3), "Full, 3 waiting");
}

export function _classOfSix(booked: number, waiting: number): string {
  return availability({ capacity: 6, booked, waiting });
}
