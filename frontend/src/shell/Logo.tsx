export function Logo() {
  return (
    <span class="logo">
      <img src="/static/icon.svg" alt="" width={26} height={26} />
      Efir
    </span>
  );
}
