def test_a_name_is_offered_in_its_dictionary_form_where_that_is_certain(api):
    terms = {
        "Джоне": "Джон",
        "Петренка": "Петренко",
        "Харкові": "Харкові",
        "Верховної": "Верховної",
        "Фордоу": "Фордоу",
    }
    for text, term in terms.items():
        assert api.get("/lexicon/offer", params={"text": text, "language": "uk"}).json() == {
            "offer": True,
            "term": term,
        }
