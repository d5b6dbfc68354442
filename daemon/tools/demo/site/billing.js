const price = document.getElementById("price");
for (const choice of document.querySelectorAll("[name=billing]")) {
  choice.addEventListener("change", () => {
    price.textContent = price.dataset[choice.value];
  });
}
