// Made by crates/kernels/generate from source 434f915e1096c347. Do not edit.
// The kernel project
var<workgroup> shared_v73: array<f32, 4352>;
@group(0) @binding(7) var<storage, read_write> v47: array<f32>;
@group(0) @binding(6) var<storage, read_write> v43: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> v39: array<u32>;
@group(0) @binding(4) var<storage, read_write> v35: array<u32>;
@group(0) @binding(3) var<storage, read_write> v31: array<u32>;
@group(0) @binding(2) var<storage, read_write> v27: array<u32>;
@group(0) @binding(1) var<storage, read_write> v22: array<atomic<u32>>;
@group(0) @binding(0) var<storage, read_write> v17: array<u32>;
struct info_st { scalars_f32: array<f32, 4>, scalars_u32: array<u32, 14>, static_meta: array<u32, 8> }
@group(0) @binding(8) var<storage, read> info_var: info_st;
@compute @workgroup_size(256, 1, 1)
fn project(@builtin(local_invocation_index) v2829: u32, @builtin(workgroup_id) v2832: vec3<u32>) {
let v2964 = &v47;
let v2965 = &v43;
let v2966 = &v39;
let v2967 = &v35;
let v2968 = &v31;
let v2969 = &v27;
let v2970 = &v22;
let v2971 = &v17;
let v1 = info_var.scalars_f32[0];
let v2 = info_var.scalars_f32[1];
let v3 = info_var.scalars_f32[2];
let v5 = info_var.scalars_u32[0];
let v6 = info_var.scalars_u32[1];
let v7 = info_var.scalars_u32[2];
let v8 = info_var.scalars_u32[3];
let v9 = info_var.scalars_u32[4];
let v10 = info_var.scalars_u32[5];
let v11 = info_var.scalars_u32[6];
let v12 = info_var.scalars_u32[7];
let v13 = info_var.scalars_u32[8];
let v14 = info_var.scalars_u32[9];
let v15 = info_var.scalars_u32[10];
let v16 = info_var.scalars_u32[11];
let v19 = u32(0);
let v21 = info_var.scalars_u32[12];
let v26 = info_var.scalars_u32[13];
let v2830 = v2829;
let v52 = u32(v2830);
let v53 = u32(16);
let v54 = v52 % v53;
let v58 = v52 / v53;
let v2833 = v2832[0];
let v60 = u32(v2833);
let v61 = u32(v9);
let v62 = u32(v10);
let v63 = v60 / v61;
let v64 = v60 % v61;
let v66 = v64 * v53;
let v67 = v66 + v54;
let v2834 = v2832[1];
let v69 = u32(v2834);
let v71 = v69 * v53;
let v72 = v71 + v58;
let v2752 = &shared_v73;
let v80 = &(*v2967)[v60];
let v81 = *v80;
let v82 = u32(v81);
let v83 = u32(v12);
let v84 = v82 * v83;
let v85 = v84 + v72;
let v86 = v85 * v62;
var<function> v2753_store: array<f32, 8>= array<f32, 8>();
let v2753 = &v2753_store;
let v89 = u32(8);
let v95 = &(*v2753)[v19];
let v96 = f32(0.0);
*v95 = v96;
let v99 = u32(1);
let v101 = &(*v2753)[v99];
*v101 = v96;
let v105 = u32(2);
let v107 = &(*v2753)[v105];
*v107 = v96;
let v111 = u32(3);
let v113 = &(*v2753)[v111];
*v113 = v96;
let v117 = u32(4);
let v119 = &(*v2753)[v117];
*v119 = v96;
let v123 = u32(5);
let v125 = &(*v2753)[v123];
*v125 = v96;
let v129 = u32(6);
let v131 = &(*v2753)[v129];
*v131 = v96;
let v135 = u32(7);
let v137 = &(*v2753)[v135];
*v137 = v96;
let v139 = f32(-3.4028234663852886e38);
var<function> v2754_store: f32;
let v2754 = &v2754_store;
*v2754 = v139;
let v143 = u32(256);
for(var v144: u32 = v19; v144 < v62; v144 += v143) {
let v146 = v62 - v144;
let v148 = min(v146, v143);
for(var v150: u32 = v58; v150 < v148; v150 += v53) {
let v152 = v63 * v62;
let v153 = v152 + v144;
let v154 = v153 + v150;
let v155 = v154 * v61;
let v157 = v155 + v64;
let v159 = v157 * v53;
let v160 = v159 + v54;
let v164 = &(*v2968)[v160];
let v165 = *v164;
let v166 = u32(16);
let v167 = v165 >> u32(v166);
let v168 = u32(0);
let v169 = v167 != v168;
let v178 = u32(v165);
let v180 = v178 % v53;
let v181 = select(v180, v54, v169);
let v184 = v159 + v181;
let v188 = &(*v2968)[v184];
let v189 = *v188;
let v191 = v157 * v129;
let v192 = f32(v181);
let v194 = v191 + v117;
let v198 = &(*v2969)[v194];
let v199 = *v198;
let v200 = bitcast<f32>(v199);
let v202 = v191 + v105;
let v206 = &(*v2969)[v202];
let v207 = *v206;
let v208 = bitcast<f32>(v207);
let v209 = fma(v192, v200, v208);
let v212 = v191 + v123;
let v216 = &(*v2969)[v212];
let v217 = *v216;
let v218 = bitcast<f32>(v217);
let v220 = v191 + v111;
let v224 = &(*v2969)[v220];
let v225 = *v224;
let v226 = bitcast<f32>(v225);
let v227 = fma(v192, v218, v226);
let v231 = &(*v2969)[v191];
let v232 = *v231;
let v233 = u32(v181);
let v234 = v232 + v233;
let v236 = v191 + v99;
let v240 = &(*v2969)[v236];
let v241 = *v240;
let v242 = u32(255);
let v243 = v241 & v242;
let v244 = u32(8);
let v245 = v241 >> u32(v244);
let v247 = v245 & v242;
var<function> v2757_store: f32;
let v2757 = &v2757_store;
*v2757 = v96;
let v252 = u32(1);
for(var v253: u32 = v168; v253 < v247; v253 += v252) {
var<function> v2759_store: f32;
let v2759 = &v2759_store;
*v2759 = v96;
for(var v260: u32 = v168; v260 < v243; v260 += v252) {
let v262 = v253 * v6;
let v263 = v234 + v262;
let v264 = v263 + v260;
let v265 = u32(v264);
let v266 = u32(v265);
let v267 = u32(6);
let v268 = v5 == v267;
let v269 = u32(2);
let v270 = v5 / v269;
let v272 = select(v270, v269, v268);
let v273 = v266 << u32(v272);
let v274 = v21 + v273;
let v275 = u32(4);
let v276 = v274 / v275;
let v277 = u32(v276);
let v281 = &(*v2971)[v277];
let v282 = *v281;
let v284 = v274 % v275;
let v286 = v284 * v244;
let v287 = v282 >> u32(v286);
let v288 = u32(7);
let v289 = v5 == v288;
var<function> v2761_store: f32;
let v2761 = &v2761_store;
if v289 {
let v290 = u32(v21);
let v292 = v290 / v117;
let v294 = v105 * v265;
let v295 = v292 + v294;
let v297 = v295 + v99;
let v301 = &(*v2971)[v297];
let v302 = *v301;
let v303 = u32(20);
let v304 = v302 >> u32(v303);
let v305 = u32(2047);
let v306 = v304 & v305;
let v307 = u32(1048575);
let v308 = v302 & v307;
let v309 = u32(3);
let v310 = v308 << u32(v309);
let v311 = u32(29);
let v312 = v287 >> u32(v311);
let v313 = v310 | v312;
let v314 = u32(536870911);
let v315 = v287 & v314;
let v317 = v313 & v252;
let v318 = v315 + v317;
let v319 = u32(268435456);
let v320 = v318 > v319;
let v321 = u32(v320);
let v323 = v306 == v305;
let v324 = v313 | v287;
let v326 = v324 != v168;
let v327 = v323 && v326;
let v328 = u32(2143289344);
let v329 = u32(2139095040);
let v330 = select(v329, v328, v327);
let v331 = u32(1151);
let v332 = v306 >= v331;
let v333 = u32(896);
let v334 = v306 - v333;
let v335 = u32(23);
let v336 = v334 << u32(v335);
let v337 = v336 | v313;
let v338 = v337 + v321;
let v339 = select(v338, v330, v332);
let v340 = u32(2147483648);
let v341 = v302 & v340;
let v343 = v306 <= v333;
let v345 = select(v339, v168, v343);
let v346 = v341 | v345;
let v347 = bitcast<f32>(v346);
*v2761 = v347;

} else {
let v356 = v244 << u32(v272);
let v357 = u32(32);
let v358 = v357 - v356;
let v359 = v287 << u32(v358);
let v360 = v359 >> u32(v358);
let v361 = f32(v360);
let v363 = bitcast<i32>(v359);
let v364 = i32(v358);
let v365 = v363 >> u32(v364);
let v366 = f32(v365);
let v369 = bitcast<f32>(v287);
let v371 = v5 % v269;
let v373 = v371 == v168;
let v374 = select(v366, v361, v373);
let v375 = select(v374, v369, v268);
*v2761 = v375;

}
let v377 = v243 == v269;
let v379 = v260 == v168;
let v380 = f32(1.0);
let v381 = v380 - v209;
let v400 = select(v209, v381, v379);
let v401 = f32(v260);
let v404 = v209 - v401;
let v405 = -v404;
let v406 = max(v404, v405);
let v408 = v380 - v406;
let v410 = max(v408, v96);
let v411 = select(v410, v400, v377);
let v412 = *v2761;
let v413 = *v2759;
let v414 = fma(v411, v412, v413);
*v2759 = v414;
let v415 = *v2754;
let v416 = *v2761;
let v417 = v416 > v415;
let v418 = v169 && v417;
let v421 = select(v415, v416, v418);
*v2754 = v421;

}
let v422 = u32(2);
let v423 = v247 == v422;
let v425 = v253 == v168;
let v426 = f32(1.0);
let v427 = v426 - v227;
let v446 = select(v227, v427, v425);
let v447 = f32(v253);
let v450 = v227 - v447;
let v451 = -v450;
let v452 = max(v450, v451);
let v454 = v426 - v452;
let v456 = max(v454, v96);
let v457 = select(v456, v446, v423);
let v458 = *v2759;
let v459 = *v2757;
let v460 = fma(v457, v458, v459);
*v2757 = v460;

}
let v461 = u32(65535);
let v462 = v189 & v461;
let v463 = f32(v462);
let v465 = v189 >> u32(v166);
let v466 = f32(v465);
let v467 = fma(v463, v2, v1);
let v468 = *v2757;
let v469 = v468 - v467;
let v470 = f32(-0.0);
let v471 = fma(v466, v3, v470);
let v473 = fma(v469, v471, v470);
let v475 = v150 * v53;
let v476 = v475 + v54;
let v480 = &(*v2752)[v476];
*v480 = v473;

}
let v483 = u32(4096);
let v484 = v483 + v52;
let v488 = &(*v2752)[v484];
let v489 = *v2754;
*v488 = v489;
workgroupBarrier();
let v491 = v72 < v83;
if v491 {
for(var v494: u32 = v19; v494 < v148; v494 += v99) {
let v496 = v86 + v144;
let v497 = v496 + v494;
let v499 = v494 * v53;
let v500 = v499 + v54;
let v504 = &(*v2752)[v500];
let v505 = *v504;
let v507 = v105 * v497;
let v513 = &(*v2965)[v507];
let v514 = *v513;
let v515 = v514[0];
let v521 = *v95;
let v522 = fma(v515, v505, v521);
*v95 = v522;
let v528 = v514[1];
let v534 = *v101;
let v535 = fma(v528, v505, v534);
*v101 = v535;
let v541 = v514[2];
let v547 = *v107;
let v548 = fma(v541, v505, v547);
*v107 = v548;
let v554 = v514[3];
let v560 = *v113;
let v561 = fma(v554, v505, v560);
*v113 = v561;
let v570 = v507 + v99;
let v574 = &(*v2965)[v570];
let v575 = *v574;
let v576 = v575[0];
let v582 = *v119;
let v583 = fma(v576, v505, v582);
*v119 = v583;
let v589 = v575[1];
let v595 = *v125;
let v596 = fma(v589, v505, v595);
*v125 = v596;
let v602 = v575[2];
let v608 = *v131;
let v609 = fma(v602, v505, v608);
*v131 = v609;
let v615 = v575[3];
let v621 = *v137;
let v622 = fma(v615, v505, v621);
*v137 = v622;

}

}
workgroupBarrier();

}
let v628 = u32(v11);
let v629 = v7 * v8;
let v630 = u32(v629);
let v631 = u32(v7);
let v632 = v63 * v631;
let v633 = v632 + v67;
let v635 = v67 < v631;
if v635 {
let v637 = v72 == v19;
if v637 {
for(var v641: u32 = v19; v641 < v53; v641 += v99) {
let v644 = v641 * v53;
let v645 = u32(4096);
let v646 = v645 + v644;
let v647 = v646 + v54;
let v651 = &(*v2752)[v647];
let v652 = *v651;
let v653 = *v2754;
let v654 = max(v653, v652);
*v2754 = v654;

}
let v655 = u32(v13);
let v656 = v655 * v630;
let v657 = v656 + v633;
let v658 = u32(v26);
let v660 = v658 / v117;
let v661 = v660 + v657;
let v665 = &(*v2970)[v661];
let v666 = *v2754;
let v667 = bitcast<u32>(v666);
atomicStore(v665, v667);

}
let v668 = u32(v15);
let v670 = v668 == v19;
if v670 {
let v672 = v72 * v89;
let v675 = v672 < v628;
if v675 {
let v681 = *v95;
var<function> v2764_store: f32;
let v2764 = &v2764_store;
*v2764 = v681;
var<function> v2765_store: f32;
let v2765 = &v2765_store;
*v2765 = v681;
let v695 = *v95;
let v705 = &(*v2966)[v672];
let v706 = *v705;
let v707 = u32(v706);
let v710 = v707 * v630;
let v711 = v710 + v633;
var<function> v2766_store: f32;
let v2766 = &v2766_store;
*v2766 = v695;
let v713 = u32(0);
let v714 = v16 != v713;
if v714 {
let v715 = u32(v16);
let v716 = v715 + v711;
let v720 = &(*v2964)[v716];
let v721 = *v720;
let v722 = *v2766;
let v723 = v722 * v721;
*v2766 = v723;

}
let v724 = u32(v26);
let v726 = v724 / v117;
let v727 = v726 + v711;
let v731 = &(*v2970)[v727];
let v732 = *v2766;
let v733 = bitcast<u32>(v732);
atomicStore(v731, v733);
let v735 = v672 % v143;
let v737 = v735 * v53;
let v738 = v737 + v54;
let v742 = &(*v2752)[v738];
*v742 = v695;

}
let v746 = v672 + v99;
let v747 = v746 < v628;
if v747 {
let v753 = *v101;
var<function> v2767_store: f32;
let v2767 = &v2767_store;
*v2767 = v753;
var<function> v2768_store: f32;
let v2768 = &v2768_store;
*v2768 = v753;
let v767 = *v101;
let v777 = &(*v2966)[v746];
let v778 = *v777;
let v779 = u32(v778);
let v782 = v779 * v630;
let v783 = v782 + v633;
var<function> v2769_store: f32;
let v2769 = &v2769_store;
*v2769 = v767;
let v785 = u32(0);
let v786 = v16 != v785;
if v786 {
let v787 = u32(v16);
let v788 = v787 + v783;
let v792 = &(*v2964)[v788];
let v793 = *v792;
let v794 = *v2769;
let v795 = v794 * v793;
*v2769 = v795;

}
let v796 = u32(v26);
let v798 = v796 / v117;
let v799 = v798 + v783;
let v803 = &(*v2970)[v799];
let v804 = *v2769;
let v805 = bitcast<u32>(v804);
atomicStore(v803, v805);
let v807 = v746 % v143;
let v809 = v807 * v53;
let v810 = v809 + v54;
let v814 = &(*v2752)[v810];
*v814 = v767;

}
let v818 = v672 + v105;
let v819 = v818 < v628;
if v819 {
let v825 = *v107;
var<function> v2770_store: f32;
let v2770 = &v2770_store;
*v2770 = v825;
var<function> v2771_store: f32;
let v2771 = &v2771_store;
*v2771 = v825;
let v839 = *v107;
let v849 = &(*v2966)[v818];
let v850 = *v849;
let v851 = u32(v850);
let v854 = v851 * v630;
let v855 = v854 + v633;
var<function> v2772_store: f32;
let v2772 = &v2772_store;
*v2772 = v839;
let v857 = u32(0);
let v858 = v16 != v857;
if v858 {
let v859 = u32(v16);
let v860 = v859 + v855;
let v864 = &(*v2964)[v860];
let v865 = *v864;
let v866 = *v2772;
let v867 = v866 * v865;
*v2772 = v867;

}
let v868 = u32(v26);
let v870 = v868 / v117;
let v871 = v870 + v855;
let v875 = &(*v2970)[v871];
let v876 = *v2772;
let v877 = bitcast<u32>(v876);
atomicStore(v875, v877);
let v879 = v818 % v143;
let v881 = v879 * v53;
let v882 = v881 + v54;
let v886 = &(*v2752)[v882];
*v886 = v839;

}
let v890 = v672 + v111;
let v891 = v890 < v628;
if v891 {
let v897 = *v113;
var<function> v2773_store: f32;
let v2773 = &v2773_store;
*v2773 = v897;
var<function> v2774_store: f32;
let v2774 = &v2774_store;
*v2774 = v897;
let v911 = *v113;
let v921 = &(*v2966)[v890];
let v922 = *v921;
let v923 = u32(v922);
let v926 = v923 * v630;
let v927 = v926 + v633;
var<function> v2775_store: f32;
let v2775 = &v2775_store;
*v2775 = v911;
let v929 = u32(0);
let v930 = v16 != v929;
if v930 {
let v931 = u32(v16);
let v932 = v931 + v927;
let v936 = &(*v2964)[v932];
let v937 = *v936;
let v938 = *v2775;
let v939 = v938 * v937;
*v2775 = v939;

}
let v940 = u32(v26);
let v942 = v940 / v117;
let v943 = v942 + v927;
let v947 = &(*v2970)[v943];
let v948 = *v2775;
let v949 = bitcast<u32>(v948);
atomicStore(v947, v949);
let v951 = v890 % v143;
let v953 = v951 * v53;
let v954 = v953 + v54;
let v958 = &(*v2752)[v954];
*v958 = v911;

}
let v962 = v672 + v117;
let v963 = v962 < v628;
if v963 {
let v969 = *v119;
var<function> v2776_store: f32;
let v2776 = &v2776_store;
*v2776 = v969;
var<function> v2777_store: f32;
let v2777 = &v2777_store;
*v2777 = v969;
let v983 = *v119;
let v993 = &(*v2966)[v962];
let v994 = *v993;
let v995 = u32(v994);
let v998 = v995 * v630;
let v999 = v998 + v633;
var<function> v2778_store: f32;
let v2778 = &v2778_store;
*v2778 = v983;
let v1001 = u32(0);
let v1002 = v16 != v1001;
if v1002 {
let v1003 = u32(v16);
let v1004 = v1003 + v999;
let v1008 = &(*v2964)[v1004];
let v1009 = *v1008;
let v1010 = *v2778;
let v1011 = v1010 * v1009;
*v2778 = v1011;

}
let v1012 = u32(v26);
let v1014 = v1012 / v117;
let v1015 = v1014 + v999;
let v1019 = &(*v2970)[v1015];
let v1020 = *v2778;
let v1021 = bitcast<u32>(v1020);
atomicStore(v1019, v1021);
let v1023 = v962 % v143;
let v1025 = v1023 * v53;
let v1026 = v1025 + v54;
let v1030 = &(*v2752)[v1026];
*v1030 = v983;

}
let v1034 = v672 + v123;
let v1035 = v1034 < v628;
if v1035 {
let v1041 = *v125;
var<function> v2779_store: f32;
let v2779 = &v2779_store;
*v2779 = v1041;
var<function> v2780_store: f32;
let v2780 = &v2780_store;
*v2780 = v1041;
let v1055 = *v125;
let v1065 = &(*v2966)[v1034];
let v1066 = *v1065;
let v1067 = u32(v1066);
let v1070 = v1067 * v630;
let v1071 = v1070 + v633;
var<function> v2781_store: f32;
let v2781 = &v2781_store;
*v2781 = v1055;
let v1073 = u32(0);
let v1074 = v16 != v1073;
if v1074 {
let v1075 = u32(v16);
let v1076 = v1075 + v1071;
let v1080 = &(*v2964)[v1076];
let v1081 = *v1080;
let v1082 = *v2781;
let v1083 = v1082 * v1081;
*v2781 = v1083;

}
let v1084 = u32(v26);
let v1086 = v1084 / v117;
let v1087 = v1086 + v1071;
let v1091 = &(*v2970)[v1087];
let v1092 = *v2781;
let v1093 = bitcast<u32>(v1092);
atomicStore(v1091, v1093);
let v1095 = v1034 % v143;
let v1097 = v1095 * v53;
let v1098 = v1097 + v54;
let v1102 = &(*v2752)[v1098];
*v1102 = v1055;

}
let v1106 = v672 + v129;
let v1107 = v1106 < v628;
if v1107 {
let v1113 = *v131;
var<function> v2782_store: f32;
let v2782 = &v2782_store;
*v2782 = v1113;
var<function> v2783_store: f32;
let v2783 = &v2783_store;
*v2783 = v1113;
let v1127 = *v131;
let v1137 = &(*v2966)[v1106];
let v1138 = *v1137;
let v1139 = u32(v1138);
let v1142 = v1139 * v630;
let v1143 = v1142 + v633;
var<function> v2784_store: f32;
let v2784 = &v2784_store;
*v2784 = v1127;
let v1145 = u32(0);
let v1146 = v16 != v1145;
if v1146 {
let v1147 = u32(v16);
let v1148 = v1147 + v1143;
let v1152 = &(*v2964)[v1148];
let v1153 = *v1152;
let v1154 = *v2784;
let v1155 = v1154 * v1153;
*v2784 = v1155;

}
let v1156 = u32(v26);
let v1158 = v1156 / v117;
let v1159 = v1158 + v1143;
let v1163 = &(*v2970)[v1159];
let v1164 = *v2784;
let v1165 = bitcast<u32>(v1164);
atomicStore(v1163, v1165);
let v1167 = v1106 % v143;
let v1169 = v1167 * v53;
let v1170 = v1169 + v54;
let v1174 = &(*v2752)[v1170];
*v1174 = v1127;

}
let v1178 = v672 + v135;
let v1179 = v1178 < v628;
if v1179 {
let v1185 = *v137;
var<function> v2785_store: f32;
let v2785 = &v2785_store;
*v2785 = v1185;
var<function> v2786_store: f32;
let v2786 = &v2786_store;
*v2786 = v1185;
let v1199 = *v137;
let v1209 = &(*v2966)[v1178];
let v1210 = *v1209;
let v1211 = u32(v1210);
let v1214 = v1211 * v630;
let v1215 = v1214 + v633;
var<function> v2787_store: f32;
let v2787 = &v2787_store;
*v2787 = v1199;
let v1217 = u32(0);
let v1218 = v16 != v1217;
if v1218 {
let v1219 = u32(v16);
let v1220 = v1219 + v1215;
let v1224 = &(*v2964)[v1220];
let v1225 = *v1224;
let v1226 = *v2787;
let v1227 = v1226 * v1225;
*v2787 = v1227;

}
let v1228 = u32(v26);
let v1230 = v1228 / v117;
let v1231 = v1230 + v1215;
let v1235 = &(*v2970)[v1231];
let v1236 = *v2787;
let v1237 = bitcast<u32>(v1236);
atomicStore(v1235, v1237);
let v1239 = v1178 % v143;
let v1241 = v1239 * v53;
let v1242 = v1241 + v54;
let v1246 = &(*v2752)[v1242];
*v1246 = v1199;

}

}
let v1249 = v668 == v99;
if v1249 {
let v1251 = v72 * v117;
let v1254 = v1251 < v628;
if v1254 {
let v1260 = *v101;
var<function> v2788_store: f32;
let v2788 = &v2788_store;
*v2788 = v1260;
var<function> v2789_store: f32;
let v2789 = &v2789_store;
*v2789 = v1260;
let v1274 = *v95;
let v1280 = *v101;
let v1281 = f32(-0.0);
let v1282 = fma(v1280, v1280, v1281);
let v1283 = fma(v1274, v1274, v1282);
let v1284 = sqrt(v1283);
let v1288 = &(*v2966)[v1251];
let v1289 = *v1288;
let v1290 = u32(v1289);
let v1293 = v1290 * v630;
let v1294 = v1293 + v633;
var<function> v2790_store: f32;
let v2790 = &v2790_store;
*v2790 = v1284;
let v1296 = u32(0);
let v1297 = v16 != v1296;
if v1297 {
let v1298 = u32(v16);
let v1299 = v1298 + v1294;
let v1303 = &(*v2964)[v1299];
let v1304 = *v1303;
let v1305 = *v2790;
let v1306 = v1305 * v1304;
*v2790 = v1306;

}
let v1307 = u32(v26);
let v1309 = v1307 / v117;
let v1310 = v1309 + v1294;
let v1314 = &(*v2970)[v1310];
let v1315 = *v2790;
let v1316 = bitcast<u32>(v1315);
atomicStore(v1314, v1316);
let v1318 = v1251 % v143;
let v1320 = v1318 * v53;
let v1321 = v1320 + v54;
let v1325 = &(*v2752)[v1321];
*v1325 = v1284;

}
let v1329 = v1251 + v99;
let v1330 = v1329 < v628;
if v1330 {
let v1336 = *v113;
var<function> v2791_store: f32;
let v2791 = &v2791_store;
*v2791 = v1336;
var<function> v2792_store: f32;
let v2792 = &v2792_store;
*v2792 = v1336;
let v1350 = *v107;
let v1356 = *v113;
let v1357 = f32(-0.0);
let v1358 = fma(v1356, v1356, v1357);
let v1359 = fma(v1350, v1350, v1358);
let v1360 = sqrt(v1359);
let v1364 = &(*v2966)[v1329];
let v1365 = *v1364;
let v1366 = u32(v1365);
let v1369 = v1366 * v630;
let v1370 = v1369 + v633;
var<function> v2793_store: f32;
let v2793 = &v2793_store;
*v2793 = v1360;
let v1372 = u32(0);
let v1373 = v16 != v1372;
if v1373 {
let v1374 = u32(v16);
let v1375 = v1374 + v1370;
let v1379 = &(*v2964)[v1375];
let v1380 = *v1379;
let v1381 = *v2793;
let v1382 = v1381 * v1380;
*v2793 = v1382;

}
let v1383 = u32(v26);
let v1385 = v1383 / v117;
let v1386 = v1385 + v1370;
let v1390 = &(*v2970)[v1386];
let v1391 = *v2793;
let v1392 = bitcast<u32>(v1391);
atomicStore(v1390, v1392);
let v1394 = v1329 % v143;
let v1396 = v1394 * v53;
let v1397 = v1396 + v54;
let v1401 = &(*v2752)[v1397];
*v1401 = v1360;

}
let v1405 = v1251 + v105;
let v1406 = v1405 < v628;
if v1406 {
let v1412 = *v125;
var<function> v2794_store: f32;
let v2794 = &v2794_store;
*v2794 = v1412;
var<function> v2795_store: f32;
let v2795 = &v2795_store;
*v2795 = v1412;
let v1426 = *v119;
let v1432 = *v125;
let v1433 = f32(-0.0);
let v1434 = fma(v1432, v1432, v1433);
let v1435 = fma(v1426, v1426, v1434);
let v1436 = sqrt(v1435);
let v1440 = &(*v2966)[v1405];
let v1441 = *v1440;
let v1442 = u32(v1441);
let v1445 = v1442 * v630;
let v1446 = v1445 + v633;
var<function> v2796_store: f32;
let v2796 = &v2796_store;
*v2796 = v1436;
let v1448 = u32(0);
let v1449 = v16 != v1448;
if v1449 {
let v1450 = u32(v16);
let v1451 = v1450 + v1446;
let v1455 = &(*v2964)[v1451];
let v1456 = *v1455;
let v1457 = *v2796;
let v1458 = v1457 * v1456;
*v2796 = v1458;

}
let v1459 = u32(v26);
let v1461 = v1459 / v117;
let v1462 = v1461 + v1446;
let v1466 = &(*v2970)[v1462];
let v1467 = *v2796;
let v1468 = bitcast<u32>(v1467);
atomicStore(v1466, v1468);
let v1470 = v1405 % v143;
let v1472 = v1470 * v53;
let v1473 = v1472 + v54;
let v1477 = &(*v2752)[v1473];
*v1477 = v1436;

}
let v1481 = v1251 + v111;
let v1482 = v1481 < v628;
if v1482 {
let v1488 = *v137;
var<function> v2797_store: f32;
let v2797 = &v2797_store;
*v2797 = v1488;
var<function> v2798_store: f32;
let v2798 = &v2798_store;
*v2798 = v1488;
let v1502 = *v131;
let v1508 = *v137;
let v1509 = f32(-0.0);
let v1510 = fma(v1508, v1508, v1509);
let v1511 = fma(v1502, v1502, v1510);
let v1512 = sqrt(v1511);
let v1516 = &(*v2966)[v1481];
let v1517 = *v1516;
let v1518 = u32(v1517);
let v1521 = v1518 * v630;
let v1522 = v1521 + v633;
var<function> v2799_store: f32;
let v2799 = &v2799_store;
*v2799 = v1512;
let v1524 = u32(0);
let v1525 = v16 != v1524;
if v1525 {
let v1526 = u32(v16);
let v1527 = v1526 + v1522;
let v1531 = &(*v2964)[v1527];
let v1532 = *v1531;
let v1533 = *v2799;
let v1534 = v1533 * v1532;
*v2799 = v1534;

}
let v1535 = u32(v26);
let v1537 = v1535 / v117;
let v1538 = v1537 + v1522;
let v1542 = &(*v2970)[v1538];
let v1543 = *v2799;
let v1544 = bitcast<u32>(v1543);
atomicStore(v1542, v1544);
let v1546 = v1481 % v143;
let v1548 = v1546 * v53;
let v1549 = v1548 + v54;
let v1553 = &(*v2752)[v1549];
*v1553 = v1512;

}

}
let v1556 = v668 == v105;
if v1556 {
let v1558 = v72 * v117;
let v1561 = v1558 < v628;
if v1561 {
let v1567 = *v101;
var<function> v2800_store: f32;
let v2800 = &v2800_store;
*v2800 = v1567;
var<function> v2801_store: f32;
let v2801 = &v2801_store;
*v2801 = v1567;
let v1576 = v60 * v628;
let v1577 = v1576 + v1558;
let v1579 = v105 * v1577;
let v1581 = v1579 * v53;
let v1582 = v1581 + v54;
let v1586 = &(*v2964)[v1582];
let v1587 = *v1586;
*v2800 = v1587;
let v1593 = v1579 + v99;
let v1595 = v1593 * v53;
let v1596 = v1595 + v54;
let v1600 = &(*v2964)[v1596];
let v1601 = *v1600;
*v2801 = v1601;
let v1607 = *v95;
let v1613 = *v101;
let v1614 = *v2801;
let v1615 = f32(-0.0);
let v1616 = fma(v1613, v1614, v1615);
let v1617 = *v2800;
let v1618 = fma(v1607, v1617, v1616);
let v1622 = &(*v2966)[v1558];
let v1623 = *v1622;
let v1624 = u32(v1623);
let v1627 = v1624 * v630;
let v1628 = v1627 + v633;
var<function> v2802_store: f32;
let v2802 = &v2802_store;
*v2802 = v1618;
let v1630 = u32(0);
let v1631 = v16 != v1630;
if v1631 {
let v1632 = u32(v16);
let v1633 = v1632 + v1628;
let v1637 = &(*v2964)[v1633];
let v1638 = *v1637;
let v1639 = *v2802;
let v1640 = v1639 * v1638;
*v2802 = v1640;

}
let v1641 = u32(v26);
let v1643 = v1641 / v117;
let v1644 = v1643 + v1628;
let v1648 = &(*v2970)[v1644];
let v1649 = *v2802;
let v1650 = bitcast<u32>(v1649);
atomicStore(v1648, v1650);
let v1652 = v1558 % v143;
let v1654 = v1652 * v53;
let v1655 = v1654 + v54;
let v1659 = &(*v2752)[v1655];
*v1659 = v1618;

}
let v1663 = v1558 + v99;
let v1664 = v1663 < v628;
if v1664 {
let v1670 = *v113;
var<function> v2803_store: f32;
let v2803 = &v2803_store;
*v2803 = v1670;
var<function> v2804_store: f32;
let v2804 = &v2804_store;
*v2804 = v1670;
let v1679 = v60 * v628;
let v1680 = v1679 + v1663;
let v1682 = v105 * v1680;
let v1684 = v1682 * v53;
let v1685 = v1684 + v54;
let v1689 = &(*v2964)[v1685];
let v1690 = *v1689;
*v2803 = v1690;
let v1696 = v1682 + v99;
let v1698 = v1696 * v53;
let v1699 = v1698 + v54;
let v1703 = &(*v2964)[v1699];
let v1704 = *v1703;
*v2804 = v1704;
let v1710 = *v107;
let v1716 = *v113;
let v1717 = *v2804;
let v1718 = f32(-0.0);
let v1719 = fma(v1716, v1717, v1718);
let v1720 = *v2803;
let v1721 = fma(v1710, v1720, v1719);
let v1725 = &(*v2966)[v1663];
let v1726 = *v1725;
let v1727 = u32(v1726);
let v1730 = v1727 * v630;
let v1731 = v1730 + v633;
var<function> v2805_store: f32;
let v2805 = &v2805_store;
*v2805 = v1721;
let v1733 = u32(0);
let v1734 = v16 != v1733;
if v1734 {
let v1735 = u32(v16);
let v1736 = v1735 + v1731;
let v1740 = &(*v2964)[v1736];
let v1741 = *v1740;
let v1742 = *v2805;
let v1743 = v1742 * v1741;
*v2805 = v1743;

}
let v1744 = u32(v26);
let v1746 = v1744 / v117;
let v1747 = v1746 + v1731;
let v1751 = &(*v2970)[v1747];
let v1752 = *v2805;
let v1753 = bitcast<u32>(v1752);
atomicStore(v1751, v1753);
let v1755 = v1663 % v143;
let v1757 = v1755 * v53;
let v1758 = v1757 + v54;
let v1762 = &(*v2752)[v1758];
*v1762 = v1721;

}
let v1766 = v1558 + v105;
let v1767 = v1766 < v628;
if v1767 {
let v1773 = *v125;
var<function> v2806_store: f32;
let v2806 = &v2806_store;
*v2806 = v1773;
var<function> v2807_store: f32;
let v2807 = &v2807_store;
*v2807 = v1773;
let v1782 = v60 * v628;
let v1783 = v1782 + v1766;
let v1785 = v105 * v1783;
let v1787 = v1785 * v53;
let v1788 = v1787 + v54;
let v1792 = &(*v2964)[v1788];
let v1793 = *v1792;
*v2806 = v1793;
let v1799 = v1785 + v99;
let v1801 = v1799 * v53;
let v1802 = v1801 + v54;
let v1806 = &(*v2964)[v1802];
let v1807 = *v1806;
*v2807 = v1807;
let v1813 = *v119;
let v1819 = *v125;
let v1820 = *v2807;
let v1821 = f32(-0.0);
let v1822 = fma(v1819, v1820, v1821);
let v1823 = *v2806;
let v1824 = fma(v1813, v1823, v1822);
let v1828 = &(*v2966)[v1766];
let v1829 = *v1828;
let v1830 = u32(v1829);
let v1833 = v1830 * v630;
let v1834 = v1833 + v633;
var<function> v2808_store: f32;
let v2808 = &v2808_store;
*v2808 = v1824;
let v1836 = u32(0);
let v1837 = v16 != v1836;
if v1837 {
let v1838 = u32(v16);
let v1839 = v1838 + v1834;
let v1843 = &(*v2964)[v1839];
let v1844 = *v1843;
let v1845 = *v2808;
let v1846 = v1845 * v1844;
*v2808 = v1846;

}
let v1847 = u32(v26);
let v1849 = v1847 / v117;
let v1850 = v1849 + v1834;
let v1854 = &(*v2970)[v1850];
let v1855 = *v2808;
let v1856 = bitcast<u32>(v1855);
atomicStore(v1854, v1856);
let v1858 = v1766 % v143;
let v1860 = v1858 * v53;
let v1861 = v1860 + v54;
let v1865 = &(*v2752)[v1861];
*v1865 = v1824;

}
let v1869 = v1558 + v111;
let v1870 = v1869 < v628;
if v1870 {
let v1876 = *v137;
var<function> v2809_store: f32;
let v2809 = &v2809_store;
*v2809 = v1876;
var<function> v2810_store: f32;
let v2810 = &v2810_store;
*v2810 = v1876;
let v1885 = v60 * v628;
let v1886 = v1885 + v1869;
let v1888 = v105 * v1886;
let v1890 = v1888 * v53;
let v1891 = v1890 + v54;
let v1895 = &(*v2964)[v1891];
let v1896 = *v1895;
*v2809 = v1896;
let v1902 = v1888 + v99;
let v1904 = v1902 * v53;
let v1905 = v1904 + v54;
let v1909 = &(*v2964)[v1905];
let v1910 = *v1909;
*v2810 = v1910;
let v1916 = *v131;
let v1922 = *v137;
let v1923 = *v2810;
let v1924 = f32(-0.0);
let v1925 = fma(v1922, v1923, v1924);
let v1926 = *v2809;
let v1927 = fma(v1916, v1926, v1925);
let v1931 = &(*v2966)[v1869];
let v1932 = *v1931;
let v1933 = u32(v1932);
let v1936 = v1933 * v630;
let v1937 = v1936 + v633;
var<function> v2811_store: f32;
let v2811 = &v2811_store;
*v2811 = v1927;
let v1939 = u32(0);
let v1940 = v16 != v1939;
if v1940 {
let v1941 = u32(v16);
let v1942 = v1941 + v1937;
let v1946 = &(*v2964)[v1942];
let v1947 = *v1946;
let v1948 = *v2811;
let v1949 = v1948 * v1947;
*v2811 = v1949;

}
let v1950 = u32(v26);
let v1952 = v1950 / v117;
let v1953 = v1952 + v1937;
let v1957 = &(*v2970)[v1953];
let v1958 = *v2811;
let v1959 = bitcast<u32>(v1958);
atomicStore(v1957, v1959);
let v1961 = v1869 % v143;
let v1963 = v1961 * v53;
let v1964 = v1963 + v54;
let v1968 = &(*v2752)[v1964];
*v1968 = v1927;

}

}
let v1971 = v668 == v111;
if v1971 {
let v1973 = v72 * v105;
let v1976 = v1973 < v628;
if v1976 {
let v1982 = *v107;
let v1988 = *v113;
var<function> v2812_store: f32;
let v2812 = &v2812_store;
*v2812 = v1982;
var<function> v2813_store: f32;
let v2813 = &v2813_store;
*v2813 = v1988;
let v1996 = *v95;
let v2002 = *v101;
let v2003 = *v2813;
let v2005 = f32(-0.0);
let v2006 = fma(v2003, v2003, v2005);
let v2007 = *v2812;
let v2009 = fma(v2007, v2007, v2006);
let v2010 = sqrt(v2009);
let v2013 = fma(v2002, v2003, v2005);
let v2015 = fma(v1996, v2007, v2013);
let v2016 = f32(1.0000000031710769e-30);
let v2017 = v2010 > v2016;
let v2019 = select(v2016, v2010, v2017);
let v2020 = v2015 / v2019;
let v2024 = &(*v2966)[v1973];
let v2025 = *v2024;
let v2026 = u32(v2025);
let v2029 = v2026 * v630;
let v2030 = v2029 + v633;
var<function> v2814_store: f32;
let v2814 = &v2814_store;
*v2814 = v2020;
let v2032 = u32(0);
let v2033 = v16 != v2032;
if v2033 {
let v2034 = u32(v16);
let v2035 = v2034 + v2030;
let v2039 = &(*v2964)[v2035];
let v2040 = *v2039;
let v2041 = *v2814;
let v2042 = v2041 * v2040;
*v2814 = v2042;

}
let v2043 = u32(v26);
let v2045 = v2043 / v117;
let v2046 = v2045 + v2030;
let v2050 = &(*v2970)[v2046];
let v2051 = *v2814;
let v2052 = bitcast<u32>(v2051);
atomicStore(v2050, v2052);
let v2054 = v1973 % v143;
let v2056 = v2054 * v53;
let v2057 = v2056 + v54;
let v2061 = &(*v2752)[v2057];
*v2061 = v2020;

}
let v2065 = v1973 + v99;
let v2066 = v2065 < v628;
if v2066 {
let v2072 = *v131;
let v2078 = *v137;
var<function> v2815_store: f32;
let v2815 = &v2815_store;
*v2815 = v2072;
var<function> v2816_store: f32;
let v2816 = &v2816_store;
*v2816 = v2078;
let v2086 = *v119;
let v2092 = *v125;
let v2093 = *v2816;
let v2095 = f32(-0.0);
let v2096 = fma(v2093, v2093, v2095);
let v2097 = *v2815;
let v2099 = fma(v2097, v2097, v2096);
let v2100 = sqrt(v2099);
let v2103 = fma(v2092, v2093, v2095);
let v2105 = fma(v2086, v2097, v2103);
let v2106 = f32(1.0000000031710769e-30);
let v2107 = v2100 > v2106;
let v2109 = select(v2106, v2100, v2107);
let v2110 = v2105 / v2109;
let v2114 = &(*v2966)[v2065];
let v2115 = *v2114;
let v2116 = u32(v2115);
let v2119 = v2116 * v630;
let v2120 = v2119 + v633;
var<function> v2817_store: f32;
let v2817 = &v2817_store;
*v2817 = v2110;
let v2122 = u32(0);
let v2123 = v16 != v2122;
if v2123 {
let v2124 = u32(v16);
let v2125 = v2124 + v2120;
let v2129 = &(*v2964)[v2125];
let v2130 = *v2129;
let v2131 = *v2817;
let v2132 = v2131 * v2130;
*v2817 = v2132;

}
let v2133 = u32(v26);
let v2135 = v2133 / v117;
let v2136 = v2135 + v2120;
let v2140 = &(*v2970)[v2136];
let v2141 = *v2817;
let v2142 = bitcast<u32>(v2141);
atomicStore(v2140, v2142);
let v2144 = v2065 % v143;
let v2146 = v2144 * v53;
let v2147 = v2146 + v54;
let v2151 = &(*v2752)[v2147];
*v2151 = v2110;

}

}

}
workgroupBarrier();
let v2153 = v58 * v89;
let v2154 = u32(v13);
let v2155 = v2154 - v628;
let v2156 = u32(128);
for(var v2157: u32 = v2153; v2157 < v2155; v2157 += v2156) {
var<function> v2819_store: array<f32, 8>= array<f32, 8>();
let v2819 = &v2819_store;
let v2167 = &(*v2819)[v19];
*v2167 = v96;
let v2173 = &(*v2819)[v99];
*v2173 = v96;
let v2179 = &(*v2819)[v105];
*v2179 = v96;
let v2185 = &(*v2819)[v111];
*v2185 = v96;
let v2191 = &(*v2819)[v117];
*v2191 = v96;
let v2197 = &(*v2819)[v123];
*v2197 = v96;
let v2203 = &(*v2819)[v129];
*v2203 = v96;
let v2209 = &(*v2819)[v135];
*v2209 = v96;
for(var v2213: u32 = v19; v2213 < v628; v2213 += v99) {
let v2215 = u32(v14);
let v2217 = v2157 / v89;
let v2218 = v2217 * v628;
let v2219 = v2215 + v2218;
let v2220 = v2219 + v2213;
let v2222 = v2213 * v53;
let v2223 = v2222 + v54;
let v2227 = &(*v2752)[v2223];
let v2228 = *v2227;
let v2230 = v105 * v2220;
let v2236 = &(*v2965)[v2230];
let v2237 = *v2236;
let v2238 = v2237[0];
let v2244 = *v2167;
let v2245 = fma(v2238, v2228, v2244);
*v2167 = v2245;
let v2251 = v2237[1];
let v2257 = *v2173;
let v2258 = fma(v2251, v2228, v2257);
*v2173 = v2258;
let v2264 = v2237[2];
let v2270 = *v2179;
let v2271 = fma(v2264, v2228, v2270);
*v2179 = v2271;
let v2277 = v2237[3];
let v2283 = *v2185;
let v2284 = fma(v2277, v2228, v2283);
*v2185 = v2284;
let v2293 = v2230 + v99;
let v2297 = &(*v2965)[v2293];
let v2298 = *v2297;
let v2299 = v2298[0];
let v2305 = *v2191;
let v2306 = fma(v2299, v2228, v2305);
*v2191 = v2306;
let v2312 = v2298[1];
let v2318 = *v2197;
let v2319 = fma(v2312, v2228, v2318);
*v2197 = v2319;
let v2325 = v2298[2];
let v2331 = *v2203;
let v2332 = fma(v2325, v2228, v2331);
*v2203 = v2332;
let v2338 = v2298[3];
let v2344 = *v2209;
let v2345 = fma(v2338, v2228, v2344);
*v2209 = v2345;

}
let v2353 = v628 + v2157;
let v2357 = v2353 < v2154;
let v2358 = v635 && v2357;
if v2358 {
let v2367 = *v2167;
let v2371 = &(*v2966)[v2353];
let v2372 = *v2371;
let v2373 = u32(v2372);
let v2376 = v2373 * v630;
let v2377 = v2376 + v633;
var<function> v2821_store: f32;
let v2821 = &v2821_store;
*v2821 = v2367;
let v2379 = u32(0);
let v2380 = v16 != v2379;
if v2380 {
let v2381 = u32(v16);
let v2382 = v2381 + v2377;
let v2386 = &(*v2964)[v2382];
let v2387 = *v2386;
let v2388 = *v2821;
let v2389 = v2388 * v2387;
*v2821 = v2389;

}
let v2390 = u32(v26);
let v2392 = v2390 / v117;
let v2393 = v2392 + v2377;
let v2397 = &(*v2970)[v2393];
let v2398 = *v2821;
let v2399 = bitcast<u32>(v2398);
atomicStore(v2397, v2399);

}
let v2404 = v2353 + v99;
let v2406 = v2404 < v2154;
let v2407 = v635 && v2406;
if v2407 {
let v2416 = *v2173;
let v2420 = &(*v2966)[v2404];
let v2421 = *v2420;
let v2422 = u32(v2421);
let v2425 = v2422 * v630;
let v2426 = v2425 + v633;
var<function> v2822_store: f32;
let v2822 = &v2822_store;
*v2822 = v2416;
let v2428 = u32(0);
let v2429 = v16 != v2428;
if v2429 {
let v2430 = u32(v16);
let v2431 = v2430 + v2426;
let v2435 = &(*v2964)[v2431];
let v2436 = *v2435;
let v2437 = *v2822;
let v2438 = v2437 * v2436;
*v2822 = v2438;

}
let v2439 = u32(v26);
let v2441 = v2439 / v117;
let v2442 = v2441 + v2426;
let v2446 = &(*v2970)[v2442];
let v2447 = *v2822;
let v2448 = bitcast<u32>(v2447);
atomicStore(v2446, v2448);

}
let v2453 = v2353 + v105;
let v2455 = v2453 < v2154;
let v2456 = v635 && v2455;
if v2456 {
let v2465 = *v2179;
let v2469 = &(*v2966)[v2453];
let v2470 = *v2469;
let v2471 = u32(v2470);
let v2474 = v2471 * v630;
let v2475 = v2474 + v633;
var<function> v2823_store: f32;
let v2823 = &v2823_store;
*v2823 = v2465;
let v2477 = u32(0);
let v2478 = v16 != v2477;
if v2478 {
let v2479 = u32(v16);
let v2480 = v2479 + v2475;
let v2484 = &(*v2964)[v2480];
let v2485 = *v2484;
let v2486 = *v2823;
let v2487 = v2486 * v2485;
*v2823 = v2487;

}
let v2488 = u32(v26);
let v2490 = v2488 / v117;
let v2491 = v2490 + v2475;
let v2495 = &(*v2970)[v2491];
let v2496 = *v2823;
let v2497 = bitcast<u32>(v2496);
atomicStore(v2495, v2497);

}
let v2502 = v2353 + v111;
let v2504 = v2502 < v2154;
let v2505 = v635 && v2504;
if v2505 {
let v2514 = *v2185;
let v2518 = &(*v2966)[v2502];
let v2519 = *v2518;
let v2520 = u32(v2519);
let v2523 = v2520 * v630;
let v2524 = v2523 + v633;
var<function> v2824_store: f32;
let v2824 = &v2824_store;
*v2824 = v2514;
let v2526 = u32(0);
let v2527 = v16 != v2526;
if v2527 {
let v2528 = u32(v16);
let v2529 = v2528 + v2524;
let v2533 = &(*v2964)[v2529];
let v2534 = *v2533;
let v2535 = *v2824;
let v2536 = v2535 * v2534;
*v2824 = v2536;

}
let v2537 = u32(v26);
let v2539 = v2537 / v117;
let v2540 = v2539 + v2524;
let v2544 = &(*v2970)[v2540];
let v2545 = *v2824;
let v2546 = bitcast<u32>(v2545);
atomicStore(v2544, v2546);

}
let v2551 = v2353 + v117;
let v2553 = v2551 < v2154;
let v2554 = v635 && v2553;
if v2554 {
let v2563 = *v2191;
let v2567 = &(*v2966)[v2551];
let v2568 = *v2567;
let v2569 = u32(v2568);
let v2572 = v2569 * v630;
let v2573 = v2572 + v633;
var<function> v2825_store: f32;
let v2825 = &v2825_store;
*v2825 = v2563;
let v2575 = u32(0);
let v2576 = v16 != v2575;
if v2576 {
let v2577 = u32(v16);
let v2578 = v2577 + v2573;
let v2582 = &(*v2964)[v2578];
let v2583 = *v2582;
let v2584 = *v2825;
let v2585 = v2584 * v2583;
*v2825 = v2585;

}
let v2586 = u32(v26);
let v2588 = v2586 / v117;
let v2589 = v2588 + v2573;
let v2593 = &(*v2970)[v2589];
let v2594 = *v2825;
let v2595 = bitcast<u32>(v2594);
atomicStore(v2593, v2595);

}
let v2600 = v2353 + v123;
let v2602 = v2600 < v2154;
let v2603 = v635 && v2602;
if v2603 {
let v2612 = *v2197;
let v2616 = &(*v2966)[v2600];
let v2617 = *v2616;
let v2618 = u32(v2617);
let v2621 = v2618 * v630;
let v2622 = v2621 + v633;
var<function> v2826_store: f32;
let v2826 = &v2826_store;
*v2826 = v2612;
let v2624 = u32(0);
let v2625 = v16 != v2624;
if v2625 {
let v2626 = u32(v16);
let v2627 = v2626 + v2622;
let v2631 = &(*v2964)[v2627];
let v2632 = *v2631;
let v2633 = *v2826;
let v2634 = v2633 * v2632;
*v2826 = v2634;

}
let v2635 = u32(v26);
let v2637 = v2635 / v117;
let v2638 = v2637 + v2622;
let v2642 = &(*v2970)[v2638];
let v2643 = *v2826;
let v2644 = bitcast<u32>(v2643);
atomicStore(v2642, v2644);

}
let v2649 = v2353 + v129;
let v2651 = v2649 < v2154;
let v2652 = v635 && v2651;
if v2652 {
let v2661 = *v2203;
let v2665 = &(*v2966)[v2649];
let v2666 = *v2665;
let v2667 = u32(v2666);
let v2670 = v2667 * v630;
let v2671 = v2670 + v633;
var<function> v2827_store: f32;
let v2827 = &v2827_store;
*v2827 = v2661;
let v2673 = u32(0);
let v2674 = v16 != v2673;
if v2674 {
let v2675 = u32(v16);
let v2676 = v2675 + v2671;
let v2680 = &(*v2964)[v2676];
let v2681 = *v2680;
let v2682 = *v2827;
let v2683 = v2682 * v2681;
*v2827 = v2683;

}
let v2684 = u32(v26);
let v2686 = v2684 / v117;
let v2687 = v2686 + v2671;
let v2691 = &(*v2970)[v2687];
let v2692 = *v2827;
let v2693 = bitcast<u32>(v2692);
atomicStore(v2691, v2693);

}
let v2698 = v2353 + v135;
let v2700 = v2698 < v2154;
let v2701 = v635 && v2700;
if v2701 {
let v2710 = *v2209;
let v2714 = &(*v2966)[v2698];
let v2715 = *v2714;
let v2716 = u32(v2715);
let v2719 = v2716 * v630;
let v2720 = v2719 + v633;
var<function> v2828_store: f32;
let v2828 = &v2828_store;
*v2828 = v2710;
let v2722 = u32(0);
let v2723 = v16 != v2722;
if v2723 {
let v2724 = u32(v16);
let v2725 = v2724 + v2720;
let v2729 = &(*v2964)[v2725];
let v2730 = *v2729;
let v2731 = *v2828;
let v2732 = v2731 * v2730;
*v2828 = v2732;

}
let v2733 = u32(v26);
let v2735 = v2733 / v117;
let v2736 = v2735 + v2720;
let v2740 = &(*v2970)[v2736];
let v2741 = *v2828;
let v2742 = bitcast<u32>(v2741);
atomicStore(v2740, v2742);

}

}
return;

}
