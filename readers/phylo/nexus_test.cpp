// Every way in which a NEXUS file or IQ-TREE may name a taxon, and sites that are excluded.
#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/problem.hpp>
#include <ulpgate/readers/phylo/readers.hpp>

namespace ulpgate::phylo {
namespace {

using testing::ElementsAre;
using Lengths = std::map<char, double>;

constexpr const char* dimensions = "#NEXUS\nbegin data; dimensions ntax=3 nchar=1;";
constexpr const char* matrix = " matrix 'ant one' A\nbee C\ncow G; end;\n";

// Each taxon has a state of its own, so this shows which of them got which branch.
Lengths lengths_by_code(const std::string& alignment, const std::string& tree) {
  const Problem problem = make_problem(read_alignment({"a", alignment}), read_tree({"t", tree}), {});
  Lengths lengths;
  for (std::size_t node = 0; node < problem.patterns.size(); ++node) {
    if (!problem.patterns[node].empty()) lengths[problem.patterns[node][0]] = problem.tree.nodes[node].length;
  }
  return lengths;
}

const Lengths in_order{{1, 1}, {2, 2}, {4, 3}};

TEST(Nexus, FindsEachTaxonByNameOrNumber) {
  const std::string data = std::string(dimensions) + matrix;
  const std::string reordered =
      "#NEXUS begin taxa; dimensions ntax=3; taxlabels cow ant_one bee; end; begin characters; dimensions "
      "nchar=1;";
  for (const std::string& text :
       {data + "begin trees; tree t = (ANT_One:1,Bee:2,cow:3); end;",
        data + "begin trees; tree t = (3:3,1:1,2:2); end;",
        data + "begin trees; translate X 3, 2 'ant one', 1 bee; tree t = (x:3,2:1,1:2); end;",
        data + "begin trees; tree a = ((1:1,2:2)0.9:4,3:3); tree b = ((1:1,2:2):4,3:3); end;",
        data + "begin trees; tree a = (1:9,2:9,3:9); tree * b = (1:1,2:2,3:3); tree c = (1,2,3); end;",
        data + "begin notes; text taxon=1 text='Lost; end; it''s so. ' file=\"o'clock\" size=5\"; end; begin "
               "trees; tree t=(1:1,2:2,3:3); end;",
        reordered + matrix + "begin trees; tree t = (1:3,2:1,3:2); end;",
        reordered + "matrix 3 C\n1 G\n2 A; end; begin trees; tree t = (ant_one:1,bee:2,cow:3); end;",
        std::string(dimensions) + "matrix 2 A\n3 C\n1 G; end; begin trees; tree t = (2:1,3:2,1:3); end;"}) {
    EXPECT_EQ(lengths_by_code(text, text), in_order) << text;
  }
  EXPECT_EQ(lengths_by_code(reordered + matrix, "#NEXUS begin trees; tree t = (1:3,2:1,3:2); end;"),
            in_order);
  EXPECT_EQ(lengths_by_code(data, reordered + matrix + "begin trees; tree t = (1:3,2:1,3:2); end;"),
            in_order);
  EXPECT_THROW(lengths_by_code(data, "(1:1,2:2,3:3);"), InputError);
  EXPECT_THROW(read_tree({"t", data + "begin trees; tree a = (1:1,2:2,3:3); tree b = (1:1,2:2,3:4); end;"}),
               InputError);
}

TEST(Nexus, JoinsTheRowsOfOneName) {
  const Alignment alignment =
      read_alignment({"a",
                      "#NEXUS begin data; dimensions ntax=2 nchar=3; format interleave; matrix\n'x y' A\nz "
                      "C\n\nX_y C\nZ G\n\n1 G\n2 T\n; end;"});
  EXPECT_THAT(alignment.sequences[0].codes, ElementsAre(1, 2, 4));
  EXPECT_THAT(alignment.sequences[1].codes, ElementsAre(2, 4, 8));
}

TEST(Nexus, LeavesOutExcludedSites) {
  // Site i has the code i.
  const auto kept = [](const std::string& before, const std::string& after) {
    return read_alignment({"a", "#NEXUS begin data; dimensions ntax=1 nchar=7; " + before +
                                    " matrix x ACMGRSV; end; " + after})
        .sequences[0]
        .codes;
  };
  EXPECT_THAT(kept("eliminate 1-3;", ""), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(kept("eliminate 2 4 - .\\3;", ""), ElementsAre(1, 3, 5, 6));
  EXPECT_THAT(kept("eliminate 1;",
                   "begin sets; charset 3rd = 3-.\\3; charset 'a-b' = 3RD 7; end; begin assumptions; exset * "
                   "e = A-B; end;"),
              ElementsAre(2, 4, 5));
  EXPECT_THAT(kept("", "begin assumptions; exset * e (characters = 'm' vector) = 0111 110; end;"),
              ElementsAre(1, 7));
  EXPECT_EQ(kept("", "begin assumptions; charset odd = 99; exset unused = 1-3; exset * none = ; end;").size(),
            7U);
  for (const char* bad : {"eliminate 8;", "eliminate 3-2;", "eliminate all;", "eliminate unknown;"})
    EXPECT_THROW(kept(bad, ""), InputError) << bad;
}

TEST(TaxonIndex, FindsNamesThatIqTreeRewrote) {
  EXPECT_EQ(lengths_by_code(">ant(1) red\nA\n>b:2 x y\nC\n>b:2 z+w y\nG\n", "(ant_1_:1,b_2_x:2,b_2_z_w:3);"),
            in_order);
  EXPECT_THROW(lengths_by_code(">a:1\nA\n>a+1\nC\n", "(a_1:1,'a+1':2);"), InputError);
}

TEST(TaxonIndex, FindsNamesThatIqTree1Rewrote) {
  EXPECT_EQ(
      lengths_by_code(">gi|7|x ant\nA\n>A/Perth/16\nC\n>c|(3)/d\nG\n", "(gi_7_x:1,A_Perth_16:2,c__3__d:3);"),
      in_order);
  // Version 2 keeps these apart.
  EXPECT_EQ(lengths_by_code(">a|1:\nA\n>a/1:\nC\n>a:1:\nG\n", "(a|1_:1,a/1_:2,a_1_:3);"), in_order);
  EXPECT_THROW(lengths_by_code(">a|1\nA\n>a/1\nC\n", "(a_1:1,a/1:2);"), InputError);
}

}  // namespace
}  // namespace ulpgate::phylo
