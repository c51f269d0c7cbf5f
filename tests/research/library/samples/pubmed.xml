<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet>
<PubmedArticle>
  <MedlineCitation>
    <PMID>90000001</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Journal of Examples</Title></Journal>
      <ArticleTitle>Alphazine for pain in <i>Sjögren's</i> syndrome: a randomised trial</ArticleTitle>
      <ELocationID EIdType="doi">10.5555/example.1</ELocationID>
      <Abstract>
        <AbstractText Label="BACKGROUND">Pain is common.</AbstractText>
        <AbstractText Label="RESULTS">Alphazine reduced pain by 30% (p&lt;0.05).</AbstractText>
      </Abstract>
      <AuthorList>
        <Author><LastName>Müller</LastName><Initials>K</Initials></Author>
        <Author><LastName>van der Berg</LastName><Initials>JA</Initials></Author>
      </AuthorList>
    </Article>
  </MedlineCitation>
</PubmedArticle>
</PubmedArticleSet>
