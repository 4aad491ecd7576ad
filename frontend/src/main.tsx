import { render } from "preact";
import "./styles/theme.css";
import "./styles/controls.css";
import { followLinks } from "./location";
import { App } from "./shell/App";
import { followPreferences } from "./shell/appearance";

followPreferences();
followLinks();
render(<App />, document.getElementById("app") as HTMLElement);
