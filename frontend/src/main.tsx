import { render } from "preact";
import "./styles/theme.css";
import "./styles/controls.css";
import { readSession } from "./api";
import { EditorPage } from "./editor/EditorPage";

readSession().then(() =>
  render(<EditorPage id={Number(location.pathname.split("/")[2])} />, document.getElementById("app") as HTMLElement),
);
