@problemName Bumps
@univariate true
@equalLength false
@classLabel true up down
@data
0,0,0,1,3,5,3,1,0,0,0,0:up
0,1,3,5,4,1,0,0,0,0:up
0,0,0,0,0,1,3,6,3,1,0:up
0,0,-1,-3,-5,-3,-1,0,0,0,0:down
0,0,0,0,-1,-4,-5,-3,-1,0,0,0:down
0,-1,-3,-4,-3,-1,0,0,0:down
