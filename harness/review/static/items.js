// Adding and changing style items, which are the same for the whole class.

import { field, numberField, showForm, showMenu } from "./dialogs.js";
import { cost, el, figure, plural } from "./dom.js";
import { historyList } from "./facts.js";
import { here } from "./places.js";
import { save } from "./saving.js";
import { get } from "./server.js";

export const DIGITS = [..."1234567890"];

export async function editItem(part, key = "") {
  const find = async () => (await get("items", { part: part.name })).items.find((each) => each.key === key);
  let item = key && (await find());
  const reach = item
    ? `${plural(item.students, "student")} ${item.students === 1 ? "has" : "have"} this item. A change reaches them all.`
    : "Every grader gets it in their list.";
  showForm({
    title: item ? "Change this item" : `New item for ${part.name}`,
    draft: `item ${part.name} ${key}`,
    children: [
      field("Words, which the student sees", "title", { value: item ? item.title : "", maxlength: 200 }),
      numberField(
        `Points that it takes, of ${figure(part.most)}`,
        "points",
        item ? String(item.points) : part.most ? "" : "0",
      ),
      el("p.faint", reach),
    ],
    async save(values) {
      try {
        await save("items", {
          part: part.name,
          key,
          ...values,
          old_title: item.title,
          old_points: String(item.points),
        });
      } catch (error) {
        if (key) item = (await find().catch(() => null)) ?? item;
        throw error;
      }
      await here.screen.update(true);
    },
  });
}

export async function chooseItemToEdit(part) {
  const { items, history } = await get("items", { part: part.name });
  const choices = items.map((item, index) => ({
    key: DIGITS[index],
    label: `${item.title} (${cost(item.points)})`,
    run: () => editItem(part, item.key),
  }));
  showMenu(`Change an item of ${part.name}`, choices, historyList(history));
}
