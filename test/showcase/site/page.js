/* global prices, total, format */
for (const [name, price] of Object.entries(prices)) {
  const entry = document.createElement("li");
  entry.textContent = `${name}: ${format(price)}`;
  document.getElementById("menu").append(entry);
}
document.getElementById("basket").textContent = `A baguette and a bun: ${format(total(["Baguette", "Cinnamon bun"]))}`;
