import { language } from "../preferences";
import { texts } from "../texts";
import { Segments } from "../ui/fields";

const t = texts({ language: "Language" }, { language: "Мова" });

export function LanguageSwitch() {
  return (
    <Segments
      label={t.language}
      options={[
        ["uk", "Українська"],
        ["en", "English"],
      ]}
      value={language.value}
      onChange={(chosen) => {
        language.value = chosen;
      }}
    />
  );
}
