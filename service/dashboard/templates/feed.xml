<?xml version="1.0" encoding="utf-8"?>
{% set asked = {"q": text} | urlencode %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ text | truncate(200) }}</title>
  <updated>{{ updated | text }}</updated>
  <author><name>UWM</name></author>
  <link rel="self" href="{{ origin }}/feed?{{ asked }}"/>
  <link rel="alternate" href="{{ origin }}/query?{{ asked }}"/>
  {% for entry in entries %}
  <entry>
    <id>{{ entry.id }}</id>
    <title>{{ entry.title | truncate(200) }}</title>
    <updated>{{ entry.updated | text }}</updated>
    {% if entry.link %}
    <link rel="alternate" href="{{ entry.link }}"/>
    {% endif %}
    <content type="xhtml">
      <div xmlns="http://www.w3.org/1999/xhtml">
        {% for name, value in entry.values.items() if value is not none %}
        <p><b>{{ name }}:</b> {{ value | text }}</p>
        {% endfor %}
      </div>
    </content>
  </entry>
  {% endfor %}
</feed>
