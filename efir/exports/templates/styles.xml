<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="23"/><w:lang w:val="{language}"/>
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:after="140" w:line="283" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
<w:style w:type="paragraph" w:styleId="Title">
  <w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:after="60" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="171C28"/><w:sz w:val="44"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Subtitle">
  <w:name w:val="Subtitle"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr>
    <w:pBdr><w:bottom w:val="single" w:sz="6" w:space="10" w:color="C9CEDA"/></w:pBdr><w:spacing w:after="320"/>
  </w:pPr>
  <w:rPr><w:noProof/><w:color w:val="5B6478"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Speaker">
  <w:name w:val="Speaker"/><w:basedOn w:val="Normal"/><w:next w:val="Speech"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="240" w:after="30"/></w:pPr>
  <w:rPr><w:b/><w:noProof/><w:color w:val="2456D6"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Speech">
  <w:name w:val="Speech"/><w:basedOn w:val="Normal"/><w:qFormat/>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TimedSpeech">
  <w:name w:val="Timed Speech"/><w:basedOn w:val="Speech"/><w:qFormat/>
  <w:pPr><w:ind w:left="1420" w:hanging="1420"/></w:pPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Timecode">
  <w:name w:val="Timecode"/><w:qFormat/>
  <w:rPr><w:noProof/><w:color w:val="5B6478"/><w:sz w:val="19"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Footer">
  <w:name w:val="footer"/><w:basedOn w:val="Normal"/>
  <w:pPr><w:jc w:val="right"/></w:pPr>
  <w:rPr><w:color w:val="5B6478"/><w:sz w:val="18"/></w:rPr>
</w:style>
