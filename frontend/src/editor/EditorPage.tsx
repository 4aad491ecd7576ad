export function EditorPage({ id }: { id: number }) {
  return <p>{id}</p>;
}
