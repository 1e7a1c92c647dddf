// Alignments and trees read the same however they were saved, and bad ones are refused with their line.
#include <ulpgate/readers/phylo/readers.hpp>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/problem.hpp>

namespace ulpgate::phylo {
namespace {

using testing::ElementsAre;
using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

constexpr std::string_view letters_by_code = " ACMGRSVTWYHKDBN";

std::vector<std::string> rows_of(const std::string& text) {
  std::vector<std::string> rows;
  for (const Sequence& sequence : read_alignment({"a", text}).sequences) {
    rows.push_back(sequence.name + ":");
    for (const char code : sequence.codes) rows.back() += letters_by_code[code];
  }
  return rows;
}

template <class Read>
void expect_refusals(Read read, Refusals refusals) {
  for (const auto& [text, message] : refusals) {
    EXPECT_THAT(([&, text = text] { read(TextFile("file", text)); }),
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)))
        << text;
  }
}

TEST(AlignmentReader, GivesTheSameForEveryWayOfSaving) {
  for (const char* text :
       {">Homo_sapie\nACGTRN\n>Pan\nACTTRN\n",
        "\xEF\xBB\xBF>Homo_sapie a description\r\nacg\r\n\r\nur-\r\n> Pan\r\nAC TT R?",
        ">Homo_sapie\rACGTRN\r>Pan\rACTTRX\r", " 2 6\nHomo_sapie  ACGTRN\nPan ACT TRN\n",
        "2 6\nHomo_sapieACGTRN\nPan       ACTTRN\n", "2 6\nHomo_sapie ACG\nPan ACT\n\nTRN\nTRN\n",
        "2 6\nHomo_sapieACG\nPan       ACT\n\n          TRN\n          TRN\n",
        "2 6\nHomo_sapie\nACG\nTRN\nPan ACT\nTRN\n",
        R"(#nexus
           [a [nested] comment]
           Begin Data; Dimensions NTAX = 2 NCHAR=6; Format DataType=DNA Gap=~ MatchChar=.; Matrix
           'Homo_sapie' ACG[4]
           T{AG}~
           Pan ..T.(A,G).
           ; End;)",
        R"(#NEXUS
           begin taxa; dimensions ntax=2; taxlabels Homo_sapie Pan; end;
           begin characters; dimensions nchar=6; format interleave symbols="A C G T"; matrix
           Homo_sapie ACG
           Pan ACT

           Homo_sapie TRN
           Pan TRN;
           end;)"}) {
    EXPECT_THAT(rows_of(text), ElementsAre("Homo_sapie:ACGTRN", "Pan:ACTTRN")) << text;
  }
}

TEST(AlignmentReader, NamesTheLineAndTheCause) {
  expect_refusals(
      read_alignment,
      {{" \n", "file: is empty"},
       {"\nhello", "file:2: not an alignment"},
       {">a\nACGT\n>b\nACG\n", "file:3: ragged rows: 'b' has a length of 3"},
       {">a\nACGT\n>b\nMLEQ\n", "file:4: 'L' is not a nucleotide; protein"},
       {">a\nAC.T\n", "file:2: '.' may mean a gap or a match"},
       {"3 4\nx1 ACGT\nx2 ACG\nx3 ACGT\n", "file:3: ragged rows: 'x2'"},
       {"3 4\nx1 ACGT\nx2 ACGT\n", "the header says 3 taxa, and the file ends after 2"},
       {"2 4\nA C\nG TT\nT AA\nCG\n", "add I or S"},
       {"#NEXUS\nbegin data;\nformat datatype=protein;", "file:3: 'protein' data is not supported"},
       {"#NEXUS\nbegin data; dimensions ntax=2 nchar=2; matrix\nx1 AC\nx1 AC;",
        "file:4: repeated taxon 'x1'"},
       {"#NEXUS\nbegin data; dimensions ntax=2 nchar=2; matrix\nx1 A\nx2 AC;",
        "'x1' on line 3 is shorter than NCHAR"},
       {"#NEXUS\n[open", "file:2: a [comment] is never closed"}});
}

RC_GTEST_PROP(AlignmentReader, ReadsBackWhatIsWritten, ()) {
  const auto sites = *rc::gen::inRange<std::size_t>(1, 90);
  const auto rows = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(
      rc::gen::container<std::string>(sites, rc::gen::elementOf(std::string(letters_by_code.substr(1))))));
  std::string fasta;
  std::string table;
  std::vector<std::string> expected;
  for (const std::string& row : rows) {
    const std::string name = "t" + std::to_string(expected.size());
    fasta.append(">").append(name).append("\n").append(row).append("\n");
    table.append(name).append(" ").append(row).append("\n");
    expected.push_back(std::string(name).append(":").append(row));
  }
  RC_ASSERT(rows_of(fasta) == expected);
  RC_ASSERT(rows_of(std::to_string(rows.size()) + " " + std::to_string(sites) + "\n" + table) == expected);
  RC_ASSERT(rows_of("#NEXUS\nbegin data; dimensions ntax=" + std::to_string(rows.size()) +
                    " nchar=" + std::to_string(sites) + "; matrix\n" + table + ";") == expected);
}

TEST(TreeReader, ReadsLabelsCommentsAndLengths) {
  for (const char* text : {"[&R] (('a (x)':1e-3,'b''s':0)95/0.9[&x=1]:+2.5,\n c:[why]1,d:1E0)root:0.0;\n",
                           "#NEXUS begin trees; translate 1 'a (x)', 2 'b''s'; tree * one = [&U] "
                           "((1:.001,2:0):2.5,c:1,d:1); end;"}) {
    const Tree tree = read_tree({"t", text});
    ASSERT_EQ(tree.nodes.size(), 6U);
    EXPECT_EQ(tree.nodes[0].name, "a (x)");
    EXPECT_EQ(tree.nodes[0].length, 0.001);
    EXPECT_EQ(tree.nodes[1].name, "b's");
    EXPECT_EQ(tree.nodes[2].length, 2.5);
    EXPECT_THAT(tree.nodes[5].children, ElementsAre(2, 3, 4));
  }
}

TEST(TreeReader, ReadsALadderOf100000Taxa) {
  std::string text = std::string(99'999, '(') + "t0:1";
  for (int taxon = 1; taxon < 100'000; ++taxon) text += ",t" + std::to_string(taxon) + ":1):1";
  EXPECT_EQ(read_tree({"t", text + ";"}).nodes.size(), 199'999U);
}

TEST(TreeReader, NamesTheLineAndTheCause) {
  expect_refusals(read_tree, {{"(a:1,\nb);", "file:2: missing branch length for 'b'"},
                              {"((a:1,b:1),c:1);", "missing branch length for a clade"},
                              {"(a:1,b:-1e-9);", "negative branch length -1e-9 for 'b'"},
                              {"(a:1,b:nan);", "'nan', which is not a number"},
                              {"(a b:1,c:1);", "a name with blanks needs quotes"},
                              {"(a:1,(b:1", "the end of the file"},
                              {"(a:1,b:1);\n(a:1,b:2);", "file:2: a second tree"}});
}

TEST(Problem, MergesColumnsAndMatchesTaxa) {
  const auto with_tree = [](const TextFile& tree) {
    return make_problem(read_alignment({"a.fasta", ">a one\nACA\n>b_c\nGTG\n>d\nAAA\n"}), read_tree(tree),
                        {});
  };
  EXPECT_THAT(with_tree({"t", "(a_one:1,'b c':1,d:1);"}).weights, ElementsAre(2, 1));
  expect_refusals(with_tree, {{"(a:1,b_c:1,\ne:1);", "file:2: taxon 'e' is not in a.fasta"},
                              {"(a:1,b_c:1);", "a.fasta:5: taxon 'd' is not in file"},
                              {"(a:1,b_c:1,d:1,d:1);", "repeated taxon 'd'"}});
  expect_refusals(
      [](const TextFile& file) {
        make_problem(read_alignment(file), read_tree({"t", "(a:1,b:1);"}), {});
      },
      {{">a\nA\n>b\nA\n>a\nC\n", "file:5: repeated taxon 'a', also on line 1"}});
}

}  // namespace
}  // namespace ulpgate::phylo
