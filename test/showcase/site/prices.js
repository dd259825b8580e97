const prices = { Sourdough: 4.5, Baguette: 2.2, "Cinnamon bun": 1.1 };

function total(items) {
  return items.reduce((sum, item) => sum + prices[item], 0);
}

function format(price) {
  return "€" + price;
}
