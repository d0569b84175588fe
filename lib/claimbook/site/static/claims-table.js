// Filters for the table of claims. Without scripts the whole table shows.
for (const root of document.querySelectorAll(".cb-claims")) {
  const form = root.querySelector("form");
  const columns = [...root.querySelectorAll("th")].map((head) => head.textContent);
  const rows = [...root.querySelectorAll("tbody tr")];
  const apply = () => {
    const menus = [...form.querySelectorAll("select")];
    for (const row of rows) {
      const cell = (menu) => row.cells[columns.indexOf(menu.name)].textContent;
      row.hidden = !menus.every((menu) => cell(menu).includes(menu.value));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").value = `${shown} of ${rows.length} claims`;
  };
  form.addEventListener("change", apply);
  form.hidden = false;
  apply();
}
