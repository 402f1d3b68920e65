export const COUNTRIES = (
  "Argentina Australia Austria Belgium Brazil Canada Chile China Denmark Egypt Finland France Germany Ghana Greece " +
  "India Ireland Italy Japan Kenya Mexico Nepal Norway Peru Poland Portugal Spain Sweden Tunisia Turkey Uganda Zambia"
).split(" ");

export const TOPPINGS = ["Basil", "Garlic", "Olives", "Onion", "Peppers"];
